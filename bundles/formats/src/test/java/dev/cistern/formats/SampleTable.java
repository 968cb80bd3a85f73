package dev.cistern.formats;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.format.RecordFormat;
import dev.cistern.api.format.RecordOrigin;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/** A test table {@code shop.t}, whose first column is its key. It builds one record and renders it in any format. */
final class SampleTable {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final RecordWriter writer = new RecordWriter();
    private final TableSchema schema;

    SampleTable(String reader, Column... columns) {
        TableId id = reader.equals("mysql") ? TableId.of("shop", "t") : new TableId("app", "shop", "t");
        schema = new TableSchema(1, new TableDefinition(id, List.of(columns), List.of(0)));
    }

    static Column required(String name, LogicalType type, String declared, long length, int scale, String... labels) {
        return new Column(name, type, null, declared, length, scale, false, null, List.of(labels));
    }

    /** Parses JSON that is written with single quotes instead of double quotes. */
    static JsonNode json(String text) {
        return parse(text.replace('\'', '"'));
    }

    RecordWriter start(Op op) {
        return writer.start(op, schema);
    }

    List<JsonNode> lines(RecordFormat format) {
        ByteWriter out = new ByteWriter();
        format.newRenderer(origin()).render(record(), out);
        return out.toString().lines().map(SampleTable::parse).toList();
    }

    /** Returns the message values that a sink would send for the record. */
    List<String> messages(RecordFormat format) {
        List<String> values = new ArrayList<>();
        format.newMessageRenderer(origin()).render(record(), message -> values.add(String.valueOf(message.value())));
        return values;
    }

    JsonNode value(RecordFormat format) {
        return lines(format).get(0).get("value");
    }

    private RecordOrigin origin() {
        return new RecordOrigin("p", () -> schema.table().schema() == null ? "mysql" : "postgres");
    }

    private LogRecord record() {
        ByteWriter begin = new TransactionInfo("g:2", 1_700_000_001_000_000L, Fields.NONE.with(Field.HAS_GTID, 1))
                .encode(new RecordWriter());
        LogRecord record = new LogRecord().wrap(7, begin.array(), 0, begin.size(), id -> schema);
        return record.wrap(8, writer.encoded().array(), 0, writer.encoded().size(), id -> schema);
    }

    private static JsonNode parse(String text) {
        try {
            return JSON.readTree(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
