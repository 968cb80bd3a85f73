package dev.cistern.support.jdbc;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.Temporal;
import dev.cistern.common.memory.HeapShare;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Optional;

/** What a reader needs to look up the values that its log lacks. */
public final class ValueLookups {
    public static final int MAX_BYTES = HeapShare.LOOKED_UP_VALUE.bytes();

    private ValueLookups() {}

    /** A cell of a key, as a statement's parameter. */
    public static Object parameter(LogicalType type, Row row, int column) {
        return switch (type) {
            case BOOLEAN -> row.integer(column) != 0;
            case INTEGER -> row.integer(column);
            case FLOAT -> row.float32(column);
            case DOUBLE -> row.float64(column);
            case DECIMAL -> new BigDecimal(row.text(column));
            case BINARY -> Arrays.copyOfRange(row.array(), row.offset(column), row.offset(column) + row.length(column));
            case DATETIME -> row.temporal(column, new Temporal()).toLocalDateTime();
            case INSTANT ->
                row.temporal(column, new Temporal()).toLocalDateTime().atOffset(ZoneOffset.UTC);
            case DATE, TIME -> {
                ByteWriter text = new ByteWriter();
                row.temporal(column, new Temporal()).format(type, text);
                yield text.toString();
            }
            default -> row.text(column);
        };
    }

    /** A column's text; empty for SQL NULL. One that is too large is refused by its name. */
    public static Optional<String> text(ResultSet row, int column, String name) throws SQLException {
        try (Reader in = row.getCharacterStream(column)) {
            if (in == null) {
                return Optional.empty();
            }
            StringBuilder text = new StringBuilder();
            char[] buffer = new char[8192];
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                requireRoom(text.append(buffer, 0, count).length(), name);
            }
            return Optional.of(text.toString());
        } catch (IOException e) {
            throw new SQLRecoverableException(e.getMessage(), e);
        }
    }

    /** A column's bytes; empty for SQL NULL. One that is too large is refused by its name. */
    public static Optional<byte[]> bytes(ResultSet row, int column, String name) throws SQLException {
        try (InputStream in = row.getBinaryStream(column)) {
            if (in == null) {
                return Optional.empty();
            }
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            requireRoom(bytes.length, name);
            return Optional.of(bytes);
        } catch (IOException e) {
            throw new SQLRecoverableException(e.getMessage(), e);
        }
    }

    private static void requireRoom(int size, String name) {
        if (size > MAX_BYTES) {
            throw CisternException.fatal(
                    "A value of " + name + " exceeds " + (MAX_BYTES >> 20) + " MB, a twenty-fourth of the heap",
                    "Raise JAVA_MAX_MEM, or leave the column out with exclude.columns");
        }
    }
}
