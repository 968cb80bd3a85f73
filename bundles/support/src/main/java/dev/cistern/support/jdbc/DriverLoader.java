package dev.cistern.support.jdbc;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.settings.Setting;
import dev.cistern.common.files.JarLoaders;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/**
 * Loads a vendor's JDBC driver from a folder of jars. The folder is listed at every connection, so a new or changed jar
 * needs no restart. Thread-safe.
 */
public final class DriverLoader {
    private static final JarLoaders LOADERS = new JarLoaders(ClassLoader.getPlatformClassLoader());

    private DriverLoader() {}

    /** Declares a reader's {@code driver.folder} setting, whose default is {@code drivers/<reader>}. */
    public static Setting<Path> folderSetting(String reader) {
        return new Setting<>(
                "driver.folder",
                "drivers/" + reader,
                "The folder of the JDBC driver's jars; a relative path starts at the installation folder",
                JarLoaders::resolve);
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
            ClassLoader loader = LOADERS.of(folder);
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
}
