package dev.cistern.api.model;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A column's declaration in the source.
 *
 * @param elementType the type of an {@link LogicalType#ARRAY}'s elements; null for other types
 * @param declaredType the source's own spelling, such as {@code int unsigned}
 * @param length the maximum length or the precision; -1 if there is none or it is unknown
 * @param scale the number of fractional digits, of a number or of seconds; -1 if there is none or it is unknown
 * @param defaultValue the default as the source spells it; null if there is none or it is unknown
 * @param labels the members of an enumeration or a set, in declared order
 */
public record Column(
        String name,
        LogicalType type,
        @Nullable LogicalType elementType,
        String declaredType,
        long length,
        int scale,
        boolean nullable,
        @Nullable String defaultValue,
        List<String> labels) {
    private static final String MASKED_TYPE = "hmac-sha256";
    private static final int MASKED_LENGTH = 64;

    public Column {
        labels = List.copyOf(labels);
        if ((type == LogicalType.ARRAY) != (elementType != null)) {
            throw new IllegalArgumentException("Arrays, and only arrays, have an element type: " + name);
        }
    }

    /** Returns a nullable column of which only the name and the type are known. */
    public static Column of(String name, LogicalType type) {
        return new Column(name, type, null, type.name().toLowerCase(Locale.ROOT), -1, -1, true, null, List.of());
    }

    /** Returns this column as it is stored under {@code mask.columns}. Its declared type names the key, so that a new key changes it. */
    public Column masked(String keyId) {
        return new Column(
                name,
                LogicalType.TEXT,
                null,
                MASKED_TYPE + "(" + keyId + ")",
                MASKED_LENGTH,
                -1,
                nullable,
                null,
                List.of());
    }

    /** Returns whether the column holds keyed hashes in place of the source's values. */
    public boolean isMasked() {
        return declaredType.startsWith(MASKED_TYPE + "(");
    }
}
