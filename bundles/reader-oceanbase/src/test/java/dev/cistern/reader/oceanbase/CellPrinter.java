package dev.cistern.reader.oceanbase;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.Temporal;
import dev.cistern.reader.oceanbase.decode.LogMessage;
import dev.cistern.reader.oceanbase.decode.OceanBaseRowDecoder;
import dev.cistern.reader.oceanbase.decode.OceanBaseValueDecoder;
import dev.cistern.reader.oceanbase.decode.RowDecoderCache;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Prints records and cells as short text for assertions. An untrusted value is prefixed with a question mark. */
final class CellPrinter {
    private CellPrinter() {}

    static List<String> records(LogMessage message) {
        TableSchema[] schema = new TableSchema[1];
        OceanBaseRowDecoder decoder =
                new RowDecoderCache(table -> true, table -> schema[0] = new TableSchema(1, table)).of(message);
        List<String> records = new ArrayList<>();
        decoder.decode(message, new RecordWriter(), new OceanBaseValueDecoder(), (data, offset, length) -> {
            LogRecord record = new LogRecord().wrap(0, data, offset, length, id -> schema[0]);
            List<Column> columns = schema[0].columns();
            records.add(record.op().label() + " "
                    + schema[0].definition().key().stream()
                            .map(index -> columns.get(index).name())
                            .toList()
                    + Stream.of(record.before(), record.after())
                            .map(row -> " "
                                    + IntStream.range(0, row.size())
                                            .mapToObj(i -> cell(columns.get(i).type(), row, i))
                                            .toList())
                            .collect(Collectors.joining()));
        });
        return records;
    }

    static String cell(LogicalType type, Row row, int i) {
        return row.isAbsent(i)
                ? "absent"
                : (row.isUntrusted(i) ? "?" : "")
                        + (row.isNull(i)
                                ? "null"
                                : switch (type) {
                                    case INTEGER -> String.valueOf(row.integer(i));
                                    case UNSIGNED, BITS -> Long.toUnsignedString(row.integer(i));
                                    case FLOAT -> String.valueOf(row.float32(i));
                                    case DOUBLE -> String.valueOf(row.float64(i));
                                    case BINARY, GEOMETRY ->
                                        HexFormat.of()
                                                .formatHex(row.array(), row.offset(i), row.offset(i) + row.length(i));
                                    case DATE, TIME, DATETIME, INSTANT -> {
                                        ByteWriter text = new ByteWriter();
                                        row.temporal(i, new Temporal()).format(type, text);
                                        yield text.toString();
                                    }
                                    default -> row.text(i);
                                });
    }
}
