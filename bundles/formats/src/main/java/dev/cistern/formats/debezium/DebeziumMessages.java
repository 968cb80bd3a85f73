package dev.cistern.formats.debezium;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.format.KeyedMessage;
import dev.cistern.api.format.MessageRenderer;
import dev.cistern.api.format.RecordOrigin;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableSchema;
import dev.cistern.formats.JsonColumns;
import dev.cistern.formats.MessageLines;
import dev.cistern.formats.SchemaCache;
import dev.cistern.formats.debezium.DebeziumFormat.Profile;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns a record into Debezium messages. A delete is followed by a tombstone, and a key change becomes a delete, a
 * tombstone and a create. Not thread-safe.
 */
final class DebeziumMessages implements MessageRenderer {
    private final RecordOrigin origin;
    private final Profile profile;
    private final SchemaCache<Envelope> envelopes;
    private final ByteWriter key = new ByteWriter();
    private final ByteWriter value = new ByteWriter();
    private @Nullable LogicalMessageEnvelope logicalMessages;

    DebeziumMessages(RecordOrigin origin, Profile profile) {
        this.origin = origin;
        this.profile = profile;
        envelopes = new SchemaCache<>(table -> new Envelope(table, origin, profile));
    }

    @Override
    public void render(LogRecord record, Consumer<KeyedMessage> out) {
        TableSchema schema = record.schema();
        if (schema == null) {
            if (record.op() == Op.MESSAGE) {
                out.accept(logicalMessage(record));
            }
            return;
        }
        Op op = record.op();
        Envelope envelope = envelopes.get(schema);
        Map<String, String> qualifiers = MessageLines.headersOf(record, envelope.columns());
        if (profile == Profile.READABLE && !qualifiers.isEmpty()) {
            requireFullImages(record, schema, envelope.columns());
        }
        Row before = record.before();
        Row after = record.after();
        if (op == Op.INSERT || op == Op.READ) {
            out.accept(message(envelope, record, op == Op.READ ? 'r' : 'c', null, after, qualifiers));
        } else if (op == Op.DELETE) {
            delete(envelope, record, qualifiers, out);
        } else if (op == Op.UPDATE && envelope.key().changed(before, after)) {
            delete(envelope, record, withKeyHeader(qualifiers, "__debezium.newkey", envelope, after), out);
            Map<String, String> headers = withKeyHeader(qualifiers, "__debezium.oldkey", envelope, before);
            out.accept(message(envelope, record, 'c', null, after, headers));
        } else if (op == Op.UPDATE) {
            boolean trusted = qualifiers.isEmpty() || !envelope.columns().anyMatch(before::isUntrusted);
            out.accept(message(envelope, record, 'u', trusted ? before : null, after, qualifiers));
        } else if (op == Op.TRUNCATE && profile != Profile.READABLE) {
            out.accept(message(envelope, record, 't', null, null, qualifiers));
        } else if (op == Op.TRUNCATE && record.fields().number(Field.EXPANDED).isEmpty()) {
            throw CisternException.conflict(
                    "The record at offset " + record.offset() + " truncates " + schema.table()
                            + ", which Flink cannot read",
                    "Empty the table downstream, and resume after this record");
        }
        value.clear();
    }

    private KeyedMessage logicalMessage(LogRecord record) {
        if (logicalMessages == null) {
            logicalMessages = new LogicalMessageEnvelope(
                    record.fields().text(Field.DATABASE).orElseThrow(), origin, profile == Profile.WITH_SCHEMA);
        }
        return logicalMessages.render(record, key.clear(), value.clear());
    }

    private void delete(Envelope envelope, LogRecord record, Map<String, String> headers, Consumer<KeyedMessage> out) {
        KeyedMessage deletion = message(envelope, record, 'd', record.before(), null, headers);
        out.accept(deletion);
        out.accept(new KeyedMessage(deletion.key(), null, deletion.orderingKey(), headers));
    }

    private KeyedMessage message(
            Envelope envelope,
            LogRecord record,
            char op,
            @Nullable Row before,
            @Nullable Row after,
            Map<String, String> headers) {
        Row keyRow = after == null ? before : after;
        ByteWriter messageKey =
                keyRow == null || envelope.key().isEmpty() ? null : envelope.putKey(keyRow, key.clear());
        envelope.putValue(record, op, before, after, value.clear());
        return new KeyedMessage(messageKey, value, messageKey, headers);
    }

    private static Map<String, String> withKeyHeader(
            Map<String, String> headers, String name, Envelope envelope, Row keyRow) {
        Map<String, String> extended = new LinkedHashMap<>(headers);
        extended.put(name, envelope.putKey(keyRow, new ByteWriter()).toString());
        return extended;
    }

    private static void requireFullImages(LogRecord record, TableSchema schema, JsonColumns columns) {
        if ((record.op().hasBefore() && columns.anyMatch(record.before()::isUntrusted))
                || (record.op().hasAfter() && columns.anyMatch(record.after()::isAbsent))) {
            throw CisternException.conflict(
                    "The change of " + schema.table() + " at offset " + record.offset()
                            + " lacks a full row image, and Flink would treat the missing values as real",
                    "Read this record as debezium-json; for later changes set REPLICA IDENTITY FULL or binlog_row_image=FULL");
        }
    }
}
