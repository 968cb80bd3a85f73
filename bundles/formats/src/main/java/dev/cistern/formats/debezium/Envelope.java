package dev.cistern.formats.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.format.RecordOrigin;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.formats.JsonColumns;
import dev.cistern.formats.debezium.DebeziumFormat.Profile;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes the keys and the values of one table's Debezium messages. Not thread-safe. */
final class Envelope {
    static final ConnectSchema TRANSACTION = ConnectSchema.struct(
                    "event.block",
                    List.of(
                            ConnectSchema.STRING.required("id"),
                            ConnectSchema.INT64.required("total_order"),
                            ConnectSchema.INT64.required("data_collection_order")))
            .version(1);

    private static final byte[] BEFORE = "{\"before\":".getBytes(UTF_8);
    private static final byte[] AFTER = ",\"after\":".getBytes(UTF_8);
    private static final byte[] SOURCE = ",\"source\":".getBytes(UTF_8);
    private static final byte[] OP = ",\"transaction\":null,\"op\":\"".getBytes(UTF_8);

    private final TableDefinition table;
    private final String topic;
    private final JsonColumns columns;
    private final JsonColumns key;
    private final RowImageWriter images;
    private final SourceBlock source;
    private final boolean includesSchema;
    private final byte[] keyPrefix;
    private final byte[] valuePrefix;
    private final ByteWriter times = new ByteWriter();
    private long timesMillis;

    Envelope(TableDefinition table, RecordOrigin origin, Profile profile) {
        this.table = table;
        topic = origin.name() + "." + table.id();
        columns = JsonColumns.all(table);
        key = JsonColumns.key(table);
        images = new RowImageWriter(table, profile == Profile.READABLE);
        source = new SourceBlock(table.id(), origin);
        includesSchema = profile == Profile.WITH_SCHEMA;
        keyPrefix = keyPrefix();
        valuePrefix = valuePrefix();
    }

    JsonColumns columns() {
        return columns;
    }

    JsonColumns key() {
        return key;
    }

    /** Writes into {@code out}, which must be empty, because {@link #finish} may rewrite it from the start. */
    ByteWriter putKey(Row row, ByteWriter out) {
        images.put(key, row, out.put(keyPrefix));
        return finish(keyPrefix, this::keyPrefix, out);
    }

    /** Writes into {@code out}, which must be empty, because {@link #finish} may rewrite it from the start. */
    void putValue(LogRecord record, char op, @Nullable Row before, @Nullable Row after, ByteWriter out) {
        images.put(columns, before, out.put(valuePrefix).put(BEFORE));
        images.put(columns, after, out.put(AFTER));
        source.put(record, out.put(SOURCE));
        out.put(OP).put(op).put(processingTimes());
        finish(valuePrefix, this::valuePrefix, out);
    }

    /**
     * Returns the envelope's closing {@code ts_*} members. Formatting their digits costs as much as a small row, so
     * they are cached for the current millisecond.
     */
    private ByteWriter processingTimes() {
        long now = System.currentTimeMillis();
        if (now != timesMillis) {
            timesMillis = now;
            times.clear().putUtf8("\",\"ts_ms\":").putDecimal(now);
            times.putUtf8(",\"ts_us\":").putDecimal(now * 1000);
            times.putUtf8(",\"ts_ns\":").putDecimal(now * 1_000_000).put('}');
        }
        return times;
    }

    /** Closes the message. If a value did not match the table's schema, the schema is replaced by one that does. */
    private ByteWriter finish(byte[] tablePrefix, Supplier<byte[]> adjustedPrefix, ByteWriter out) {
        if (includesSchema && images.hasSchemaMismatch()) {
            byte[] payload = Arrays.copyOfRange(out.array(), tablePrefix.length, out.size());
            out.clear().put(adjustedPrefix.get()).put(payload);
        }
        images.clearMismatches();
        return includesSchema ? out.put('}') : out;
    }

    private byte[] keyPrefix() {
        return schemaPrefix(() -> ConnectSchema.struct(topic + ".Key", images.fields(table.key().stream())));
    }

    private byte[] valuePrefix() {
        return schemaPrefix(() -> {
            ConnectSchema row = ConnectSchema.struct(
                    topic + ".Value",
                    images.fields(IntStream.range(0, table.columns().size()).boxed()));
            return ConnectSchema.struct(
                            topic + ".Envelope",
                            List.of(
                                    row.optional("before"),
                                    row.optional("after"),
                                    source.schema().required("source"),
                                    TRANSACTION.optional("transaction"),
                                    ConnectSchema.STRING.required("op"),
                                    ConnectSchema.INT64.optional("ts_ms"),
                                    ConnectSchema.INT64.optional("ts_us"),
                                    ConnectSchema.INT64.optional("ts_ns")))
                    .version(2);
        });
    }

    private byte[] schemaPrefix(Supplier<ConnectSchema> schema) {
        return (includesSchema ? schema.get().messagePrefix() : "").getBytes(UTF_8);
    }
}
