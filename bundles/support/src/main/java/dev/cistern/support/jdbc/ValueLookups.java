package dev.cistern.support.jdbc;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.Temporal;
import dev.cistern.api.reader.Capture;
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

/** Helpers for lookups: queries that read a value from the source table because the log does not hold that value. */
public final class ValueLookups {
    /** The size limit of one value, in bytes or characters. */
    public static final int MAX_BYTES = HeapShare.LOOKED_UP_VALUE.bytes();

    private ValueLookups() {}

    /** Converts a cell of a row's key to a JDBC statement parameter. */
    public static Object toParameter(LogicalType type, Row row, int column) {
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
            case DATE, TIME -> temporalText(type, row, column);
            default -> row.text(column);
        };
    }

    /** Formats a date or time cell in ISO 8601, with all its fractional digits. */
    public static String temporalText(LogicalType type, Row row, int column) {
        ByteWriter text = new ByteWriter();
        row.temporal(column, new Temporal()).format(type, text);
        return text.toString();
    }

    /** Warns that a record lacks a value because the lookup found no row, or could not be run. */
    public static void warnNotFound(Capture capture, TableId table, String column, String position, String reason) {
        capture.warn(
                "lookups in " + table,
                "The log lacks a value of " + table + "." + column + " at " + position + ", and " + reason
                        + ". The record lists the column as unchanged.");
    }

    /** Reads a text column, or returns empty for SQL NULL. The name appears in the error for an oversized value. */
    public static Optional<String> readText(ResultSet row, int column, String name) throws SQLException {
        try (Reader in = row.getCharacterStream(column)) {
            if (in == null) {
                return Optional.empty();
            }
            StringBuilder text = new StringBuilder();
            char[] buffer = new char[8192];
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                requireWithinLimit(text.append(buffer, 0, count).length(), name);
            }
            return Optional.of(text.toString());
        } catch (IOException e) {
            throw new SQLRecoverableException(e.getMessage(), e);
        }
    }

    /** Reads a binary column, or returns empty for SQL NULL. The name appears in the error for an oversized value. */
    public static Optional<byte[]> readBytes(ResultSet row, int column, String name) throws SQLException {
        try (InputStream in = row.getBinaryStream(column)) {
            if (in == null) {
                return Optional.empty();
            }
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            requireWithinLimit(bytes.length, name);
            return Optional.of(bytes);
        } catch (IOException e) {
            throw new SQLRecoverableException(e.getMessage(), e);
        }
    }

    private static void requireWithinLimit(int size, String name) {
        if (size > MAX_BYTES) {
            throw CisternException.fatal(
                    "A value of " + name + " exceeds " + (MAX_BYTES >> 20) + " MB, a twenty-fourth of the heap",
                    "Raise JAVA_MAX_MEM, or add the column to exclude.columns");
        }
    }
}
