package dev.cistern.mysql.sql;

import dev.cistern.mysql.charset.MySqlCharset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column as DDL declares it.
 *
 * @param type the catalogue's name for it, such as {@code int} for INTEGER
 * @param length the first number after the type; -1 if there is none, like {@code scale}
 * @param charset null if it is left to the table
 */
public record ColumnSpec(
        String name,
        String type,
        long length,
        int scale,
        boolean unsigned,
        List<Label> labels,
        @Nullable MySqlCharset charset,
        boolean nullable,
        @Nullable String defaultValue,
        boolean generated) {
    /** A member of an ENUM or SET: text, or in hex the bytes of the column's character set. */
    public record Label(String text, boolean hex) {}
}
