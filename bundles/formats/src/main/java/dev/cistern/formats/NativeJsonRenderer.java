package dev.cistern.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.format.RecordRenderer;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.common.json.JsonStrings;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Renders records as docs/reference/records.md describes them. Not thread-safe. */
final class NativeJsonRenderer implements RecordRenderer {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final byte[] OFFSET = "{\"offset\":".getBytes(UTF_8);
    private static final byte[] DERIVED = ",\"derived\":true".getBytes(UTF_8);
    private static final String POSITION = ",\"position\":";
    private static final Map<Op, byte[]> OPS = new EnumMap<>(Op.class);

    static {
        for (Op op : Op.values()) {
            OPS.put(op, (",\"op\":\"" + op.label() + "\"").getBytes(UTF_8));
        }
    }

    private final SchemaCache<TableRenderer> tables = new SchemaCache<>(TableRenderer::new);
    private final ByteWriter transactionMembers = new ByteWriter();
    private @Nullable TransactionInfo transaction;
    private long second = Long.MIN_VALUE;
    private String secondText = "";

    @Override
    public void render(LogRecord record, ByteWriter out) {
        out.put(OFFSET).putDecimal(record.offset()).put(requireNonNull(OPS.get(record.op())));
        out.put(membersOf(record.transaction()));
        TableSchema schema = record.schema();
        if (schema != null) {
            rendererOf(schema).render(record, out);
        }
        if (record.isDerived()) {
            out.put(DERIVED);
        }
        if (record.op() == Op.COMMIT) {
            putText(POSITION, record.fields().text(Field.POSITION), out);
        } else if (record.op() == Op.MESSAGE) {
            putMessage(record.fields(), out);
        } else if (record.op() != Op.BEGIN
                && !record.op().hasBefore()
                && !record.op().hasAfter()) {
            putFields(record.fields(), out);
        }
        out.put('}').put('\n');
    }

    TableRenderer rendererOf(TableSchema schema) {
        return tables.get(schema);
    }

    /** Returns the members {@code tx} and {@code time}, which are rendered once per transaction. */
    @SuppressWarnings("ReferenceEquality") // A cursor returns one instance per transaction.
    private ByteWriter membersOf(TransactionInfo current) {
        if (current != transaction) {
            transaction = current;
            long currentSecond = Math.floorDiv(current.timeMicros(), 1_000_000);
            if (currentSecond != second) {
                second = currentSecond;
                secondText = TIME.format(Instant.ofEpochSecond(second));
            }
            JsonStrings.put(transactionMembers.clear().putUtf8(",\"tx\":"), current.id());
            transactionMembers.putUtf8(",\"time\":\"").putUtf8(secondText);
            transactionMembers
                    .putDigits(Math.floorMod(current.timeMicros(), 1_000_000) / 1000, 3)
                    .putUtf8("Z\"");
        }
        return transactionMembers;
    }

    private static void putFields(Fields fields, ByteWriter out) {
        putText(POSITION, fields.text(Field.POSITION), out);
        putText(",\"sql\":", fields.text(Field.SQL), out);
        putText(",\"renamedFrom\":", fields.text(Field.RENAMED_FROM), out);
        putText(",\"movedFrom\":", fields.text(Field.MOVED_FROM), out);
        putText(",\"reason\":", fields.text(Field.REASON), out);
        putText(",\"outcome\":", fields.text(Field.OUTCOME), out);
        if (fields.number(Field.DROPPED).isPresent()) {
            out.putUtf8(",\"dropped\":true");
        }
        if (fields.text(Field.UNLOGGED).isPresent()) {
            out.putUtf8(",\"changesRows\":true");
        }
    }

    /** PostgreSQL does not say whether the content was given as text or as bytes, so it is text wherever that loses nothing. */
    private static void putMessage(Fields fields, ByteWriter out) {
        putText(",\"db\":", fields.text(Field.DATABASE), out);
        putText(",\"prefix\":", fields.text(Field.PREFIX), out);
        byte[] content = fields.bytes(Field.CONTENT).orElseThrow();
        if (Arrays.equals(new String(content, UTF_8).getBytes(UTF_8), content)) {
            JsonStrings.put(out.putUtf8(",\"content\":"), content, 0, content.length);
        } else {
            JsonValues.putBase64(content, 0, content.length, out.putUtf8(",\"encoding\":\"base64\",\"content\":"));
        }
    }

    private static void putText(String prefix, Optional<String> text, ByteWriter out) {
        text.ifPresent(value -> JsonStrings.put(out.putUtf8(prefix), value));
    }
}
