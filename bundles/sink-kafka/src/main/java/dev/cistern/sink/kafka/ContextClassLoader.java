package dev.cistern.sink.kafka;

import dev.cistern.api.CisternException;
import dev.cistern.common.files.JarLoaders;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Supplier;

/**
 * Runs code with a context class loader that sees this bundle and the jars in {@code drivers/kafka}, such as a cloud's login
 * module. Kafka loads the classes that its settings name through that loader, and Kafka's threads inherit it.
 */
final class ContextClassLoader {
    private static final ClassLoader BUNDLE = ContextClassLoader.class.getClassLoader();

    /** The users' jars need Kafka's classes, and parts of the JDK that this bundle does not import. */
    private static final ClassLoader BUNDLE_AND_JDK = new ClassLoader(BUNDLE) {
        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            return getPlatformClassLoader().loadClass(name);
        }
    };

    private static final JarLoaders LOADERS = new JarLoaders(BUNDLE_AND_JDK);

    private ContextClassLoader() {}

    static <T> T call(Supplier<T> work) {
        Path folder = JarLoaders.resolve("drivers/kafka");
        Thread thread = Thread.currentThread();
        ClassLoader previous = thread.getContextClassLoader();
        try {
            thread.setContextClassLoader(LOADERS.of(folder));
            return work.get();
        } catch (IOException e) {
            throw CisternException.retry("Cannot read " + folder + ": " + e, "Check its permissions")
                    .because(e);
        } finally {
            thread.setContextClassLoader(previous);
        }
    }

    /** Whether a class comes from this bundle or from the users' jars. */
    static boolean owns(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader != null && (loader.equals(BUNDLE) || BUNDLE_AND_JDK.equals(loader.getParent()));
    }
}
