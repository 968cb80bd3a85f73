package dev.cistern.formats.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.format.RecordOrigin;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.common.json.JsonStrings;
import dev.cistern.formats.JsonValues;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Writes the envelope's {@code source}, which holds a change's position in the source's log. Not thread-safe. */
final class SourceBlock {
    private static final String SNAPSHOTS =
            "true,first,first_in_data_collection,last_in_data_collection,last,false,incremental";
    private static final byte[] ROW = ",\"row\":".getBytes(UTF_8);

    private final String connector;
    private final boolean mySql;
    private final boolean postgres;
    private final String leadingMembers;
    private final String database;
    private final String table;

    // The text that a transaction's records share is rendered once. The numbers that differ per record (the log offset
    // and the row index) are written between these three parts.
    private final ByteWriter head = new ByteWriter();
    private final ByteWriter middle = new ByteWriter();
    private final ByteWriter tail = new ByteWriter();
    private @Nullable TransactionInfo transaction;
    private boolean snapshot;

    SourceBlock(TableId id, RecordOrigin origin) {
        String reader = origin.readerName().get();
        String schema = id.schema();
        postgres = reader.equals("postgres");
        mySql = schema == null;
        connector = postgres ? "postgresql" : reader;
        leadingMembers = "{\"version\":\"cistern\",\"connector\":" + JsonValues.quoted(connector) + ",\"name\":"
                + JsonValues.quoted(origin.name());
        database = ",\"db\":" + JsonValues.quoted(id.database());
        table = (schema == null ? "" : ",\"schema\":" + JsonValues.quoted(schema)) + ",\"table\":"
                + JsonValues.quoted(id.table());
    }

    @SuppressWarnings("ReferenceEquality") // A cursor returns one instance per transaction.
    void put(LogRecord record, ByteWriter out) {
        if (record.transaction() != transaction || snapshot != (record.op() == Op.READ)) {
            transaction = record.transaction();
            snapshot = record.op() == Op.READ;
            prepare(transaction);
        }
        Fields fields = record.fields();
        long offset = fields.number(Field.LOG_OFFSET).orElse(0);
        out.put(head);
        if (snapshot && !mySql) {
            // A snapshot row has no position in the source's log.
            JsonValues.putNull(out.put(middle));
        } else {
            (postgres ? out.putDecimal(offset) : out).put(middle).putDecimal(offset);
        }
        if (mySql) {
            out.put(ROW).putDecimal(fields.number(Field.ROW_INDEX).orElse(0));
        }
        out.put(tail);
    }

    ConnectSchema schema() {
        ConnectSchema text = ConnectSchema.STRING;
        ConnectSchema number = ConnectSchema.INT64;
        List<String> fields = new ArrayList<>(List.of(
                text.required("version"),
                text.required("connector"),
                text.required("name"),
                number.required("ts_ms"),
                text.logical("data.Enum")
                        .parameter("allowed", SNAPSHOTS)
                        .with("default", "\"false\"")
                        .optional("snapshot"),
                text.required("db"),
                text.optional("sequence"),
                number.optional("ts_us"),
                number.optional("ts_ns")));
        if (mySql) {
            fields.addAll(List.of(
                    text.optional("table"),
                    number.required("server_id"),
                    text.optional("gtid"),
                    text.required("file"),
                    number.required("pos"),
                    ConnectSchema.INT32.required("row"),
                    number.optional("thread"),
                    text.optional("query")));
        } else {
            fields.addAll(List.of(
                    text.required("schema"),
                    text.required("table"),
                    (postgres ? number : text).optional("txId"),
                    number.optional("lsn")));
        }
        if (postgres) {
            fields.addAll(List.of(number.optional("xmin"), text.optional("origin"), number.optional("origin_lsn")));
        }
        return ConnectSchema.struct("io.debezium.connector." + connector + ".Source", fields)
                .version(1);
    }

    private void prepare(TransactionInfo current) {
        Fields fields = current.fields();
        long micros = current.timeMicros();
        head.clear().putUtf8(leadingMembers).putUtf8(",\"ts_ms\":").putDecimal(Math.floorDiv(micros, 1000));
        head.putUtf8(snapshot ? ",\"snapshot\":\"incremental\"" : ",\"snapshot\":\"false\"")
                .putUtf8(database);
        middle.clear();
        if (postgres && !snapshot) {
            head.putUtf8(",\"sequence\":\"[\\\"")
                    .putDecimal(fields.number(Field.PREVIOUS_END).orElse(0))
                    .putUtf8("\\\",\\\"");
            middle.putUtf8("\\\"]\"");
        } else {
            head.putUtf8(",\"sequence\":null");
        }
        middle.putUtf8(",\"ts_us\":").putDecimal(micros);
        middle.putUtf8(",\"ts_ns\":").putDecimal(micros * 1000).putUtf8(table);
        if (mySql) {
            middle.putUtf8(",\"server_id\":")
                    .putDecimal(fields.number(Field.SERVER_ID).orElse(0));
            middle.putUtf8(",\"gtid\":")
                    .putUtf8(fields.number(Field.HAS_GTID).isPresent() ? JsonValues.quoted(current.id()) : "null");
            String file = fields.text(Field.LOG_FILE).orElse("");
            JsonStrings.put(middle.putUtf8(",\"file\":"), file).putUtf8(",\"pos\":");
            OptionalLong thread = fields.number(Field.THREAD);
            tail.clear()
                    .putUtf8(",\"thread\":" + (thread.isPresent() ? String.valueOf(thread.getAsLong()) : "null")
                            + ",\"query\":null}");
        } else {
            String id = current.id();
            boolean xid = !id.isEmpty() && id.chars().allMatch(Character::isDigit);
            middle.putUtf8(",\"txId\":")
                    .putUtf8(postgres ? xid ? id : "null" : JsonValues.quoted(id))
                    .putUtf8(",\"lsn\":");
            tail.clear().putUtf8(postgres ? ",\"xmin\":null,\"origin\":null,\"origin_lsn\":null}" : "}");
        }
    }
}
