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

/** Loads a vendor's JDBC driver from a folder of jars. A changed folder is read anew, so no restart is needed. */
public final class DriverLoader {
    /** Drivers start threads and register with the JDK, so each set of files is loaded only once. */
    private static final Map<List<Jar>, ClassLoader> LOADED = new ConcurrentHashMap<>();

    private record Jar(Path file, FileTime modified, long size) {}

    private DriverLoader() {}

    /** The setting that names a reader's folder. */
    public static Setting<Path> folderSetting(String reader) {
        return new Setting<>(
                "driver.folder",
                "drivers/" + reader,
                "The folder of the JDBC driver's jars; a relative one lies in the installation",
                DriverLoader::inInstallation);
    }

    /** A path that, unless it is absolute, starts at the installation. */
    public static Path inInstallation(String path) {
        return Path.of(System.getProperty("karaf.base", "")).resolve(path).toAbsolutePath();
    }

    /** Connects with the driver that takes a URL. The last argument says which file a folder without one needs. */
    public static Connection connect(Path folder, String url, Properties properties, String neededFile)
            throws SQLException {
        Thread thread = Thread.currentThread();
        ClassLoader former = thread.getContextClassLoader();
        String remedy = "Put " + neededFile + " into " + folder + "; it is picked up without a restart";
        try {
            ClassLoader loader = LOADED.computeIfAbsent(jarsIn(folder), DriverLoader::loaderOf);
            // The driver's threads inherit this, and must not keep a bundle's classes.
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
            thread.setContextClassLoader(former);
        }
    }

    private static List<Jar> jarsIn(Path folder) throws IOException {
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

    private static ClassLoader loaderOf(List<Jar> jars) {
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
