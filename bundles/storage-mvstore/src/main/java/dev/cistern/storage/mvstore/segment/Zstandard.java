package dev.cistern.storage.mvstore.segment;

import static java.util.Objects.requireNonNullElseGet;

import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** Compresses and decompresses blocks. It reuses a few native contexts, since creating one costs a tenth of a block's work. Thread-safe. */
final class Zstandard {
    private static final int LEVEL = 1;
    private static final int MAX_IDLE_CONTEXTS = 4;
    private static final Queue<ZstdCompressCtx> COMPRESSORS = new ArrayBlockingQueue<>(MAX_IDLE_CONTEXTS);
    private static final Queue<ZstdDecompressCtx> DECOMPRESSORS = new ArrayBlockingQueue<>(MAX_IDLE_CONTEXTS);

    private Zstandard() {}

    /** A size that is enough for the frame of any input of this length. */
    static int maxFrameBytes(int length) {
        return length + length / 128 + 1024;
    }

    /** Returns the size of the frame. */
    static int compress(ByteReader from, byte[] into) {
        return withContext(
                COMPRESSORS,
                () -> new ZstdCompressCtx().setLevel(LEVEL),
                ZstdCompressCtx::close,
                context -> context.compressByteArray(
                        into, 0, into.length, from.array(), from.position(), from.remaining()));
    }

    /** Returns the size of the content. */
    static int decompress(ByteReader from, byte[] into) {
        return withContext(
                DECOMPRESSORS,
                ZstdDecompressCtx::new,
                ZstdDecompressCtx::close,
                context -> context.decompressByteArray(
                        into, 0, into.length, from.array(), from.position(), from.remaining()));
    }

    /** Each call starts a new frame, so a context is still usable after a failure. */
    private static <T> int withContext(Queue<T> idle, Supplier<T> create, Consumer<T> close, ToIntFunction<T> call) {
        T context;
        try {
            context = requireNonNullElseGet(idle.poll(), create);
        } catch (LinkageError e) {
            throw CisternException.fatal(
                            "Zstandard's native library does not load: " + CisternException.rootOf(e),
                            "Allow execution from " + System.getProperty("java.io.tmpdir")
                                    + " (no noexec mount) and restart Cistern, or set compression=none to write without it")
                    .because(e);
        }
        try {
            return call.applyAsInt(context);
        } finally {
            if (!idle.offer(context)) {
                close.accept(context);
            }
        }
    }
}
