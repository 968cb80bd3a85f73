package dev.cistern.reader.db2;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.Temporal;
import dev.cistern.reader.db2.decode.Db2RowDecoder;
import dev.cistern.reader.db2.decode.RowImage;
import dev.cistern.reader.db2.schema.Db2Column;
import dev.cistern.reader.db2.schema.Db2Table;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/** Builds and decodes row images for the tests. */
final class SampleRows {
    private SampleRows() {}

    static Db2Table table(List<Db2Column> columns) {
        return new Db2Table(new TableId("D", "S", "T"), List.of(1), columns, List.of(0), columns.size());
    }

    /** Builds an image by adding a header to a fixed section and its variable-length data. */
    static RowImage image(String hex, int fixedLength) {
        byte[] data = HexFormat.of().parseHex(hex);
        return new RowImage(new ByteReader(new ByteWriter()
                .putLittleEndian(0, 2)
                .putLittleEndian(8 + data.length, 2)
                .putLittleEndian(1, 2)
                .putLittleEndian(fixedLength, 2)
                .put(data)
                .toByteArray()));
    }

    static List<String> format(Db2Table table, RowImage image) {
        ByteWriter out = new ByteWriter();
        CellWriter cells = new CellWriter(out);
        new Db2RowDecoder(table, column -> true)
                .write(image, table.columns().size(), cells, missing -> cells.absent(), written -> {});
        Row row = new Row()
                .read(new ByteReader(out.toByteArray()), table.columns().size());
        return IntStream.range(0, row.size())
                .mapToObj(i -> row.isAbsent(i)
                        ? "missing"
                        : row.isNull(i) ? "null" : format(table.columns().get(i).logicalType(), row, i))
                .toList();
    }

    private static String format(LogicalType type, Row row, int i) {
        return switch (type) {
            case INTEGER, BOOLEAN -> String.valueOf(row.integer(i));
            case FLOAT -> String.valueOf(row.float32(i));
            case DOUBLE -> String.valueOf(row.float64(i));
            case BINARY -> HexFormat.of().formatHex(row.array(), row.offset(i), row.offset(i) + row.length(i));
            case DATE, TIME, DATETIME -> {
                ByteWriter text = new ByteWriter();
                row.temporal(i, new Temporal()).format(type, text);
                yield text.toString();
            }
            default -> row.text(i);
        };
    }
}
