package dev.cistern.storage.mvstore.io;

import java.lang.reflect.Field;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.h2.mvstore.FileStore;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.WriteBuffer;

/**
 * Bounds the memory that MVStore allocates, however many files are open. By default, each file has a page cache and
 * write buffers of several megabytes, and any number of threads can load or write large pages at once. Thread-safe.
 */
public final class MvStoreMemory {
    private static final int CONCURRENT_CALLS = 4;
    private static final int MAX_CACHED_FILES = 16;

    private static final Semaphore WRITES = new Semaphore(CONCURRENT_CALLS, true);
    private static final Semaphore READS = new Semaphore(CONCURRENT_CALLS);
    private static final Queue<WriteBuffer> WRITE_BUFFERS = new ArrayBlockingQueue<>(CONCURRENT_CALLS);
    private static final Set<MVStore> CACHED = ConcurrentHashMap.newKeySet();

    private MvStoreMemory() {}

    /**
     * Opens a store. Only the first open files get a 1 MB page cache; the rest rely on the operating system's cache.
     */
    public static MVStore open(MVStore.Builder builder) {
        CACHED.removeIf(MVStore::isClosed);
        boolean cached = CACHED.size() < MAX_CACHED_FILES;
        MVStore store = builder.cacheSize(cached ? 1 : 0).cacheConcurrency(1).open();
        if (cached) {
            CACHED.add(store);
        }
        try {
            // MVStore has no setting for its pool of write buffers.
            Field pool = FileStore.class.getDeclaredField("writeBufferPool");
            pool.setAccessible(true);
            pool.set(store.getFileStore(), WRITE_BUFFERS);
        } catch (ReflectiveOperationException e) {
            store.closeImmediately();
            throw new IllegalStateException(e);
        }
        return store;
    }

    /** Commits without syncing, so that one slow disk does not hold a permit for long and delay other logs. */
    public static void commit(MVStore store) {
        withPermit(WRITES, store::commit);
    }

    public static <T> T read(Supplier<T> read) {
        return withPermit(READS, read);
    }

    private static <T> T withPermit(Semaphore permits, Supplier<T> call) {
        permits.acquireUninterruptibly();
        try {
            return call.get();
        } finally {
            permits.release();
        }
    }
}
