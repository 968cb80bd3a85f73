package dev.cistern.common.files;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Class loaders for folders of jars that users supply. Such code starts threads and registers with the JDK, so each set of
 * files is loaded only once. Thread-safe.
 */
public final class JarLoaders {
    private record Jar(Path file, FileTime modified, long size) {}

    private final ClassLoader parent;
    private final Map<List<Jar>, ClassLoader> loaders = new ConcurrentHashMap<>();

    public JarLoaders(ClassLoader parent) {
        this.parent = parent;
    }

    /** Resolves a relative path against the folder that holds {@code drivers/}. */
    public static Path resolve(String path) {
        return Path.of(System.getProperty("karaf.base", "")).resolve(path).toAbsolutePath();
    }

    /** Lists the folder, so a new or changed jar needs no restart. A missing folder has no jars. */
    public ClassLoader of(Path folder) throws IOException {
        List<Jar> jars = new ArrayList<>();
        List<URL> urls = new ArrayList<>();
        for (String name : new TreeSet<>(Folders.listNames(folder))) {
            if (name.endsWith(".jar")) {
                Path file = folder.resolve(name);
                jars.add(new Jar(file, Files.getLastModifiedTime(file), Files.size(file)));
                urls.add(file.toUri().toURL());
            }
        }
        return loaders.computeIfAbsent(jars, same -> new URLClassLoader(urls.toArray(URL[]::new), parent));
    }
}
