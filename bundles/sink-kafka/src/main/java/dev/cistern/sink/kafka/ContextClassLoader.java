package dev.cistern.sink.kafka;

import java.util.function.Supplier;

/**
 * Runs code with this bundle's class loader as the context class loader. Kafka loads the classes that its settings name
 * through that loader, and Kafka's threads inherit it.
 */
final class ContextClassLoader {
    private ContextClassLoader() {}

    static <T> T call(Supplier<T> work) {
        Thread thread = Thread.currentThread();
        ClassLoader previous = thread.getContextClassLoader();
        thread.setContextClassLoader(ContextClassLoader.class.getClassLoader());
        try {
            return work.get();
        } finally {
            thread.setContextClassLoader(previous);
        }
    }
}
