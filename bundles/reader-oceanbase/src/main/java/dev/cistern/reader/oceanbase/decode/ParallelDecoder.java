package dev.cistern.reader.oceanbase.decode;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableId;
import dev.cistern.common.threads.Threads;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a packet's rows in slices on a thread pool, and delivers the messages in their original order. The thread
 * that calls {@link #decode} looks up the row decoders and runs the sink; the pool only decodes values.
 */
public final class ParallelDecoder implements AutoCloseable {
    /**
     * A message and, if it is a row of a captured table, its records. A decoding failure is thrown only when the
     * records are requested, so that a row of a duplicate transaction cannot stop the store.
     */
    public static final class Decoded {
        private final LogMessage message;
        private final List<ByteWriter> records = new ArrayList<>(1);
        private @Nullable OceanBaseRowDecoder decoder;
        private @Nullable CisternException failure;

        private Decoded(LogMessage message) {
            this.message = message;
        }

        public LogMessage message() {
            return message;
        }

        public Optional<TableId> table() {
            return Optional.ofNullable(decoder).map(OceanBaseRowDecoder::table);
        }

        public List<ByteWriter> records() {
            if (failure != null) {
                throw failure;
            }
            return records;
        }
    }

    private static final int SLICE_MESSAGES = 128;

    private final RowDecoderCache decoders;
    private final int threads;
    private final ExecutorService pool;
    private final List<Thread> workers = new CopyOnWriteArrayList<>();

    public ParallelDecoder(RowDecoderCache decoders, int threads) {
        this.decoders = decoders;
        this.threads = threads;
        pool = Executors.newFixedThreadPool(threads, task -> {
            Thread thread = new Thread(task, "cistern-oceanbase-decoder");
            workers.add(thread);
            return thread;
        });
    }

    public void decode(LogMessageIterator messages, Consumer<Decoded> sink) {
        Deque<CompletableFuture<List<Decoded>>> pending = new ArrayDeque<>();
        for (boolean more = true; more; ) {
            List<Decoded> slice = nextSlice(messages);
            boolean endsInDdl = endsInDdl(slice);
            boolean full = slice.size() == SLICE_MESSAGES && !endsInDdl;
            // Handing a packet's last few rows to another thread would cost more than it saves.
            pending.add(
                    full
                            ? CompletableFuture.supplyAsync(() -> decodeRows(slice), pool)
                            : CompletableFuture.completedFuture(decodeRows(slice)));
            while (pending.size() > (full ? 2 * threads : 0)) {
                pending.remove().join().forEach(sink);
            }
            if (endsInDdl) {
                decoders.clear();
            }
            more = full || endsInDdl;
        }
    }

    @Override
    public void close() {
        pool.shutdownNow();
        workers.forEach(Threads::joinUninterruptibly);
    }

    private List<Decoded> nextSlice(LogMessageIterator messages) {
        List<Decoded> slice = new ArrayList<>();
        for (LogMessage message = messages.poll();
                message != null;
                message = slice.size() < SLICE_MESSAGES && !endsInDdl(slice) ? messages.poll() : null) {
            Decoded decoded = new Decoded(message);
            try {
                decoded.decoder = message.type() <= LogMessage.DELETE || message.type() == LogMessage.PUT
                        ? decoders.of(message)
                        : null;
            } catch (CisternException e) {
                decoded.failure = e;
            }
            slice.add(decoded);
        }
        return slice;
    }

    /** DDL can change which columns are excluded, so later rows are decoded only after the DDL has been delivered. */
    private static boolean endsInDdl(List<Decoded> slice) {
        return !slice.isEmpty() && slice.get(slice.size() - 1).message.type() == LogMessage.DDL;
    }

    private static List<Decoded> decodeRows(List<Decoded> slice) {
        RecordWriter writer = new RecordWriter();
        OceanBaseValueDecoder values = new OceanBaseValueDecoder();
        for (Decoded decoded : slice) {
            ChangeSink records =
                    (data, offset, length) -> decoded.records.add(new ByteWriter(length).put(data, offset, length));
            try {
                if (decoded.decoder != null) {
                    decoded.decoder.decode(decoded.message, writer, values, records);
                }
            } catch (CisternException e) {
                decoded.failure = e;
            }
        }
        return slice;
    }
}
