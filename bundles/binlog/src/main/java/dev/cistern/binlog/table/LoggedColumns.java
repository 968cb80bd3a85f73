package dev.cistern.binlog.table;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.mysql.charset.MySqlCharset;
import dev.cistern.mysql.sql.WireType;
import java.util.List;

/**
 * Builds a column definition from a table map with full metadata, with the type spelt as in {@code information_schema}.
 */
final class LoggedColumns {
    private LoggedColumns() {}

    static Column describe(TableMap map, int index, MySqlCharset charset) {
        WireColumn wire = map.columns().get(index);
        OptionalMetadata metadata = map.metadata();
        boolean unsigned = wire.type() != WireType.YEAR && metadata.unsigned.getOrDefault(index, false);
        List<String> labels = labels(map, index, charset);
        int length = switch (wire.type()) {
            case CHAR, VARCHAR -> (wire.size() - (wire.compressed() ? 1 : 0)) / charset.maxBytes();
            case DECIMAL, BIT -> wire.size();
            default -> -1;
        };
        int scale = switch (wire.type()) {
            case DECIMAL, TIME, DATETIME, TIMESTAMP -> wire.scale();
            default -> -1;
        };
        int binary = charset == MySqlCharset.BINARY ? 1 : 0;
        int typeNameIndex = switch (wire.type()) {
            case CHAR, VARCHAR -> binary;
            case BLOB -> 4 * binary + wire.size() - 1;
            case GEOMETRY -> metadata.geometryTypes.getOrDefault(index, 0);
            default -> 0;
        };
        String declared =
                ColumnTypes.declaredType(wire.type().sqlTypes().get(typeNameIndex), length, scale, labels, unsigned);
        LogicalType type = wire.type().logicalType(unsigned, charset, declared);
        return new Column(
                metadata.names.get(index), type, null, declared, length, scale, wire.nullable(), null, labels);
    }

    static List<String> labels(TableMap map, int index, MySqlCharset charset) {
        return map.metadata().labels.getOrDefault(index, List.of()).stream()
                .map(charset::decode)
                .toList();
    }
}
