package dev.cistern.support.jdbc;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.settings.Setting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Loads a vendor's JDBC driver from a folder of jars. The folder is listed at every connection, so a new or changed jar
 * needs no restart. Thread-safe.
 */
public final class DriverLoader {
    /** Drivers start threads and register with the JDK, so each set of files is loaded only once. */
    private static final Map<List<Jar>, ClassLoader> LOADERS = new ConcurrentHashMap<>();

    private record Jar(Path file, FileTime modified, long size) {}

    private DriverLoader() {}

    /** Declares a reader's {@code driver.folder} setting, whose default is {@code drivers/<reader>}. */
    public static Setting<Path> folderSetting(String reader) {
        return new Setting<>(
                "driver.folder",
                "drivers/" + reader,
                "The folder of the JDBC driver's jars; a relative path starts at the installation folder",
                DriverLoader::resolveInInstallation);
    }

    /** Resolves a relative path against Cistern's installation folder. */
    public static Path resolveInInstallation(String path) {
        return Path.of(System.getProperty("karaf.base", "")).resolve(path).toAbsolutePath();
    }

    /**
     * Connects with the first driver in the folder that accepts the URL.
     *
     * @param driverJar the file that the error message asks for if there is no such driver
     */
    public static Connection connect(Path folder, String url, Properties properties, String driverJar)
            throws SQLException {
        Thread thread = Thread.currentThread();
        ClassLoader previousLoader = thread.getContextClassLoader();
        String remedy = "Put " + driverJar + " into " + folder + "; it is picked up without a restart";
        try {
            ClassLoader loader = LOADERS.computeIfAbsent(listJars(folder), DriverLoader::createLoader);
            // The driver's threads inherit the context class loader. A bundle's loader would leak after an update.
            thread.setContextClassLoader(loader);
            for (Driver driver : ServiceLoader.load(Driver.class, loader)) {
                if (driver.acceptsURL(url)) {
                    return requireNonNull(driver.connect(url, properties));
                }
            }
            throw CisternException.retry("The JDBC driver is missing", remedy);
        } catch (IOException | ServiceConfigurationError | LinkageError e) {
            throw CisternException.retry("The JDBC driver cannot be loaded: " + e, remedy)
                    .because(e);
        } finally {
            thread.setContextClassLoader(previousLoader);
        }
    }

    private static List<Jar> listJars(Path folder) throws IOException {
        List<Jar> jars = new ArrayList<>();
        if (Files.isDirectory(folder)) {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.jar")) {
                for (Path file : files) {
                    jars.add(new Jar(file, Files.getLastModifiedTime(file), Files.size(file)));
                }
            }
        }
        jars.sort(Comparator.comparing(Jar::file));
        return jars;
    }

    private static ClassLoader createLoader(List<Jar> jars) {
        URL[] urls = new URL[jars.size()];
        try {
            for (int i = 0; i < urls.length; i++) {
                urls[i] = jars.get(i).file().toUri().toURL();
            }
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
        return new URLClassLoader(urls, ClassLoader.getPlatformClassLoader());
    }
}
