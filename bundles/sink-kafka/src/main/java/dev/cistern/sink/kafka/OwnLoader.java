package dev.cistern.sink.kafka;

import java.util.function.Supplier;

/** Kafka loads the classes that its settings name through the thread's loader, and its own threads inherit that. */
final class OwnLoader {
    private OwnLoader() {}

    static <T> T call(Supplier<T> work) {
        Thread thread = Thread.currentThread();
        ClassLoader former = thread.getContextClassLoader();
        thread.setContextClassLoader(OwnLoader.class.getClassLoader());
        try {
            return work.get();
        } finally {
            thread.setContextClassLoader(former);
        }
    }
}
