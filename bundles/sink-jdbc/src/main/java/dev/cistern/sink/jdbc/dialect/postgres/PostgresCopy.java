package dev.cistern.sink.jdbc.dialect.postgres;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.sink.jdbc.dialect.BinaryValue;
import dev.cistern.sink.jdbc.dialect.TargetColumn;
import dev.cistern.sink.jdbc.dialect.TargetValues;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Inserts rows with COPY in text format. The server parses each value as it does a parameter, in about half the time of an INSERT. */
final class PostgresCopy {
    private static final int MESSAGE_BYTES = 64 << 10;

    private PostgresCopy() {}

    /** A parameter of bytes is cast to its column's type, whereas COPY would give any type but bytea the hex text. */
    static boolean accepts(List<TargetColumn> columns, List<List<Object>> rows) {
        return IntStream.range(0, columns.size())
                .filter(index -> !columns.get(index).type().equals("bytea"))
                .noneMatch(index -> rows.stream().anyMatch(row -> row.get(index) instanceof BinaryValue));
    }

    static void run(Connection connection, String target, List<List<Object>> rows) throws SQLException {
        CopyIn copy = connection.unwrap(PGConnection.class).getCopyAPI().copyIn("COPY " + target + " FROM STDIN");
        ByteWriter out = new ByteWriter(2 * MESSAGE_BYTES);
        for (List<Object> row : rows) {
            for (int i = 0; i < row.size(); i++) {
                put(row.get(i), out).put(i + 1 < row.size() ? '\t' : '\n');
            }
            if (out.size() >= MESSAGE_BYTES) {
                copy.writeToCopy(out.array(), 0, out.size());
                out.clear();
            }
        }
        copy.writeToCopy(out.array(), 0, out.size());
        copy.endCopy();
    }

    private static ByteWriter put(Object value, ByteWriter out) {
        if (value instanceof Long number) {
            return out.putDecimal(number);
        }
        return out.putUtf8(
                value == TargetValues.NULL
                        ? "\\N"
                        : TargetValues.textOf(value)
                                .replace("\\", "\\\\")
                                .replace("\t", "\\t")
                                .replace("\n", "\\n")
                                .replace("\r", "\\r"));
    }
}
