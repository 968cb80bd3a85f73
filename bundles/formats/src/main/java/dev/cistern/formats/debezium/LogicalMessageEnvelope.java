package dev.cistern.formats.debezium;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.format.KeyedMessage;
import dev.cistern.api.format.RecordOrigin;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.TableId;
import dev.cistern.formats.JsonValues;
import java.util.List;
import java.util.Map;

/** Writes Debezium's message for one of PostgreSQL's logical messages. Not thread-safe. */
final class LogicalMessageEnvelope {
    private static final String NAME = "io.debezium.connector.postgresql.Message";

    private final SourceBlock source;
    private final String keyPrefix;
    private final String valuePrefix;
    private final String suffix;

    LogicalMessageEnvelope(String database, RecordOrigin origin, boolean includesSchema) {
        source = new SourceBlock(new TableId(database, "", ""), origin);
        String prefix = ConnectSchema.STRING.optional("prefix");
        ConnectSchema key = ConnectSchema.struct(NAME + "Key", List.of(prefix)).version(1);
        ConnectSchema message = ConnectSchema.struct(NAME, List.of(prefix, ConnectSchema.BYTES.optional("content")))
                .version(1);
        ConnectSchema value = ConnectSchema.struct(
                        NAME + "Value",
                        List.of(
                                ConnectSchema.STRING.required("op"),
                                ConnectSchema.INT64.optional("ts_ms"),
                                source.schema().required("source"),
                                Envelope.TRANSACTION.optional("transaction"),
                                message.required("message")))
                .version(1);
        keyPrefix = includesSchema ? key.messagePrefix() : "";
        valuePrefix = includesSchema ? value.messagePrefix() : "";
        suffix = includesSchema ? "}" : "";
    }

    KeyedMessage render(LogRecord record, ByteWriter key, ByteWriter value) {
        Fields fields = record.fields();
        String prefix =
                "{\"prefix\":" + JsonValues.quoted(fields.text(Field.PREFIX).orElseThrow());
        byte[] content = fields.bytes(Field.CONTENT).orElseThrow();
        key.putUtf8(keyPrefix + prefix + "}" + suffix);
        source.put(
                record,
                value.putUtf8(valuePrefix + "{\"op\":\"m\",\"ts_ms\":" + System.currentTimeMillis() + ",\"source\":"));
        JsonValues.putBase64(
                content,
                0,
                content.length,
                value.putUtf8(",\"transaction\":null,\"message\":" + prefix + ",\"content\":"));
        return new KeyedMessage(key, value.putUtf8("}}" + suffix), key, Map.of());
    }
}
