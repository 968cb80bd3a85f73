package dev.cistern.sink.kafka;

import java.util.function.Supplier;

/** Kafka loads the classes that its settings name through the thread's loader, and its own threads inherit that. */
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
