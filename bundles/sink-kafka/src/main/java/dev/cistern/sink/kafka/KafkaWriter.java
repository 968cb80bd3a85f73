package dev.cistern.sink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.format.KeyedMessage;
import dev.cistern.api.format.MessageRenderer;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.sink.RecordRefusedException;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.api.sink.SinkPosition;
import dev.cistern.api.sink.SinkTarget;
import dev.cistern.api.sink.SinkWriter;
import dev.cistern.common.memory.MemoryBudget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Sends each batch in one Kafka transaction, whose last record is the sink's position. After any failure, the next
 * writer fences this one and reads the last committed position.
 *
 * <p>The sink's thread calls all methods. The producer's I/O thread runs the send callbacks, which use only the atomic
 * fields.
 */
final class KafkaWriter implements SinkWriter {
    private static final String OFFSET_HEADER = "cistern.offset";
    /** Bounds latency, since consumers see no message of a transaction until it commits. */
    private static final long MAX_BATCH_NANOS = TimeUnit.SECONDS.toNanos(1);
    /** The time allowed to abort an open transaction, which would otherwise block consumers until it times out. */
    private static final Duration ABORT_TIMEOUT = Duration.ofSeconds(2);

    private final SinkTarget target;
    private final SinkContext context;
    private final ClientSettings settings;
    private final PositionTopic positions;
    private final MessageRenderer renderer;
    private final boolean tombstones;
    private final boolean skipTruncates;
    private final boolean skipDdl;
    private final AtomicReference<@Nullable RecordRefusedException> refusal = new AtomicReference<>();

    private final BatchLimit limit = new BatchLimit();
    private final MemoryBudget.Account memory = MemoryBudget.SHARED.openAccount();

    /** Bytes whose sends have completed, and which are still charged to {@link #memory}. */
    private final AtomicLong acknowledgedBytes = new AtomicLong();

    private @Nullable Admin admin;
    private @Nullable Producer<byte[], byte[]> producer;
    private @Nullable Topics topics;
    private boolean inTransaction;
    private long transactionStartNanos;

    KafkaWriter(SinkTarget target, SinkContext context) {
        this.target = target;
        this.context = context;
        settings = ClientSettings.of(target, context.logId());
        positions = new PositionTopic(target.settings().get(KafkaKeys.POSITIONS), settings, context.logId());
        renderer = context.newMessageRenderer();
        tombstones = target.settings().get(KafkaKeys.TOMBSTONES);
        skipTruncates = target.settings().get(KafkaKeys.SKIP_TRUNCATES);
        skipDdl = target.settings().get(KafkaKeys.SKIP_DDL);
    }

    @Override
    public Optional<SinkPosition> connect() {
        return ContextClassLoader.call(() -> {
            try {
                admin = Admin.create(settings.admin());
                producer =
                        new KafkaProducer<>(settings.producer(), new ByteArraySerializer(), new ByteArraySerializer());
            } catch (RuntimeException e) {
                throw KafkaErrors.translateSetup(e);
            }
            try {
                topics = new Topics(admin, target, context);
                positions.createIfMissing(topics);
                producer.initTransactions();
                return positions.read(admin);
            } catch (RuntimeException e) {
                throw translate(e);
            }
        });
    }

    @Override
    public void write(LogRecord record) {
        TableSchema schema = record.schema();
        TableId table = schema == null ? null : schema.table();
        if (table == null ? record.op() != Op.MESSAGE : record.op() == Op.DDL && skipDdl) {
            return;
        }
        // The truncation of a kept table comes both as deletes and as itself, and only one of the two is sent.
        if ((record.op() == Op.TRUNCATE || record.isDerived())
                && record.fields().number(Field.EXPANDED).isPresent()
                && skipTruncates == (record.op() == Op.TRUNCATE)) {
            return;
        }
        if (record.op() == Op.TRUNCATE && skipTruncates) {
            context.warn(
                    "truncates",
                    "The truncation of " + table + " at offset " + record.offset()
                            + " was not sent. Empty the table downstream. To send later ones, add the table to the store's keep, or set truncates=send.");
            return;
        }
        try {
            renderer.render(record, message -> send(record.offset(), table, message));
        } catch (CisternException e) {
            throw e.kind() == CisternException.Kind.CONFLICT ? RecordRefusedException.of(record.offset(), e) : e;
        } catch (RuntimeException e) {
            throw translate(e);
        }
    }

    @Override
    public boolean isEmpty() {
        return !inTransaction;
    }

    @Override
    public boolean isFull() {
        return inTransaction
                && (limit.isReached()
                        || memory.isOverBudget()
                        || System.nanoTime() - transactionStartNanos >= MAX_BATCH_NANOS);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The commit fails if a send has.
    public void commit(SinkPosition position) {
        try {
            Producer<byte[], byte[]> open = ensureTransaction();
            open.send(positions.record(position));
            long startNanos = System.nanoTime();
            commitWhileProgressing(open);
            limit.adjustAfterCommit(Duration.ofNanos(System.nanoTime() - startNanos));
            releaseAcknowledged();
            inTransaction = false;
        } catch (RuntimeException e) {
            throw translate(e);
        }
    }

    @Override
    public void close() {
        memory.close();
        // Clear the interrupt flag, or the clients cannot wait for their threads to end.
        boolean interrupted = Thread.interrupted();
        try {
            if (producer != null) {
                producer.close(inTransaction ? ABORT_TIMEOUT : Duration.ofMillis(100));
            }
        } finally {
            interrupted |= Thread.interrupted();
            if (admin != null) {
                admin.close(Duration.ofMillis(100));
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /**
     * Commits, and keeps waiting after a timeout as long as sends are still completing. Brokers that throttle the sink
     * can need longer than the timeout that detects dead brokers.
     */
    private void commitWhileProgressing(Producer<byte[], byte[]> open) {
        while (true) {
            try {
                open.commitTransaction();
                return;
            } catch (TimeoutException e) {
                if (releaseAcknowledged() == 0) {
                    throw e;
                }
            }
        }
    }

    private long releaseAcknowledged() {
        long stored = acknowledgedBytes.getAndSet(0);
        memory.add(-stored);
        return stored;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The commit fails if a send has.
    private void send(long offset, @Nullable TableId table, KeyedMessage message) {
        if (message.value() == null && !tombstones) {
            return;
        }
        String topic = requireNonNull(topics).topicOf(table);
        byte[] key = bytesOf(message.key());
        byte[] rowKey = key != null ? key : bytesOf(message.orderingKey());
        List<Header> headers = new ArrayList<>(1 + message.headers().size());
        headers.add(new RecordHeader(OFFSET_HEADER, Long.toString(offset).getBytes(UTF_8)));
        message.headers().forEach((name, json) -> headers.add(new RecordHeader(name, json.getBytes(UTF_8))));
        byte[] value = bytesOf(message.value());
        int size = (key == null ? 0 : key.length) + (value == null ? 0 : value.length);
        limit.add(size);
        memory.add(size - acknowledgedBytes.getAndSet(0));
        Integer partition = key == null ? Integer.valueOf(partitionOf(topic, rowKey)) : null;
        ensureTransaction().send(new ProducerRecord<>(topic, partition, key, value, headers), (stored, failure) -> {
            acknowledgedBytes.addAndGet(size);
            if (failure != null && KafkaErrors.isCausedByMessage(failure)) {
                refusal.compareAndSet(null, KafkaErrors.toRefusal(failure, offset, table, rowKey));
            }
        });
    }

    /** Partitions a message without a key by its row. Kafka would spread such messages and so lose their order. */
    private int partitionOf(String topic, byte @Nullable [] rowKey) {
        return rowKey == null
                ? 0
                : Utils.toPositive(Utils.murmur2(rowKey))
                        % requireNonNull(producer).partitionsFor(topic).size();
    }

    private Producer<byte[], byte[]> ensureTransaction() {
        Producer<byte[], byte[]> open = requireNonNull(producer);
        if (!inTransaction) {
            open.beginTransaction();
            inTransaction = true;
            transactionStartNanos = System.nanoTime();
        }
        return open;
    }

    private CisternException translate(RuntimeException cause) {
        if (inTransaction && KafkaErrors.isCausedByMessage(cause)) {
            // Kafka fails the transaction before it runs the callback that identifies the message. Closing the producer
            // waits for that callback.
            close();
        }
        RecordRefusedException refused = refusal.get();
        return refused != null ? refused : KafkaErrors.translate(cause, settings);
    }

    private static byte @Nullable [] bytesOf(@Nullable ByteWriter buffer) {
        return buffer == null ? null : buffer.toByteArray();
    }
}
