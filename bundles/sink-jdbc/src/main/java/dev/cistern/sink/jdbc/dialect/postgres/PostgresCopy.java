package dev.cistern.sink.jdbc.dialect.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.sink.jdbc.dialect.BinaryValue;
import dev.cistern.sink.jdbc.dialect.TargetColumn;
import dev.cistern.sink.jdbc.dialect.TargetValues;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Inserts rows with COPY in text format. The server parses each value as it does a parameter, in about half the time of an INSERT. */
final class PostgresCopy {
    private static final int MESSAGE_BYTES = 64 << 10;

    private PostgresCopy() {}

    /** A parameter of bytes is cast to its column's type, whereas COPY would give any type but bytea the hex text. */
    static boolean accepts(List<TargetColumn> columns, List<List<Object>> rows) {
        for (List<Object> row : rows) {
            for (int i = 0; i < row.size(); i++) {
                if (row.get(i) instanceof BinaryValue && !columns.get(i).type().equals("bytea")) {
                    return false;
                }
            }
        }
        return true;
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
        if (value == TargetValues.NULL) {
            return out.put('\\').put('N');
        }
        byte[] text = TargetValues.textOf(value).getBytes(UTF_8);
        int from = 0;
        for (int i = 0; i < text.length; i++) {
            if (text[i] == '\\' || text[i] == '\t' || text[i] == '\n' || text[i] == '\r') {
                out.put(text, from, i - from).put('\\').put(escapeOf(text[i]));
                from = i + 1;
            }
        }
        return out.put(text, from, text.length - from);
    }

    private static int escapeOf(byte special) {
        return switch (special) {
            case '\t' -> 't';
            case '\n' -> 'n';
            case '\r' -> 'r';
            default -> special;
        };
    }
}
