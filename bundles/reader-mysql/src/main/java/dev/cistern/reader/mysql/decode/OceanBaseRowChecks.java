package dev.cistern.reader.mysql.decode;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableSchema;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Corrects or refuses the values that OceanBase's binlog service converts wrongly. Not thread-safe. */
final class OceanBaseRowChecks {
    /** The binlog service corrupts the values of wider BIT columns. */
    private static final int MAX_BITS = 31;

    private static final Pattern LOB_TYPE = Pattern.compile("(medium|long)?(text|blob)\\b.*|json");

    private final Map<Integer, BitSet> lobColumnsBySchema = new HashMap<>();
    private final LogRecord record = new LogRecord();
    private final RecordWriter writer = new RecordWriter();

    /**
     * Wraps a consumer of one table's records so that it receives them corrected. Fails if the table has a column that
     * the binlog service cannot convert.
     */
    Consumer<ByteWriter> correcting(TableSchema schema, Consumer<ByteWriter> records) {
        BitSet lobColumns = lobColumnsBySchema.computeIfAbsent(schema.id(), id -> checkAndFindLobColumns(schema));
        return lobColumns.isEmpty()
                ? records
                : encoded -> {
                    record.wrap(0, encoded.array(), 0, encoded.size(), id -> schema);
                    records.accept(record.op().hasBefore() ? withoutFalseNulls(schema, lobColumns) : encoded);
                };
    }

    /**
     * The service writes NULL for a LOB that OceanBase did not log. A NULL LOB in the before image is therefore marked
     * absent. If the after image has NULL too, it is also marked absent, which means unchanged.
     */
    private ByteWriter withoutFalseNulls(TableSchema schema, BitSet lobColumns) {
        // The cells are masked already.
        CellWriter cells = writer.start(record.op(), new TableSchema(schema.id(), schema.definition()))
                .fields(record.fields())
                .images();
        Row before = record.before();
        for (Row image : List.of(before, record.after())) {
            for (int i = 0; i < image.size(); i++) {
                if (image.isAbsent(i)
                        || image.isUntrusted(i)
                        || (lobColumns.get(i) && before.isNull(i) && image.isNull(i))) {
                    cells.absent();
                } else if (image.isNull(i)) {
                    cells.sqlNull();
                } else {
                    cells.bytes(image.array(), image.offset(i), image.length(i));
                }
            }
        }
        return writer.encoded();
    }

    private static BitSet checkAndFindLobColumns(TableSchema schema) {
        BitSet lobColumns = new BitSet();
        for (int i = 0; i < schema.columns().size(); i++) {
            Column column = schema.columns().get(i);
            if (column.type() == LogicalType.GEOMETRY
                    || (column.type() == LogicalType.BITS && column.length() > MAX_BITS)) {
                throw CisternException.fatal(
                        "OceanBase's binlog service cannot convert " + schema.table() + "." + column.name() + ", a "
                                + column.declaredType(),
                        "Exclude the column with exclude.columns, or read the tenant with oceanbase://");
            }
            lobColumns.set(i, LOB_TYPE.matcher(column.declaredType()).matches());
        }
        return lobColumns;
    }
}
