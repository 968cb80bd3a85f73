package dev.cistern.formats;

import dev.cistern.api.model.Column;
import java.util.Locale;

/** Reads a source's own spelling of a type. */
public final class DeclaredTypes {
    private DeclaredTypes() {}

    /** In small letters, without arguments, brackets, sign or schema: {@code time with time zone}, {@code int}. */
    public static String nameOf(Column column) {
        return column.declaredType()
                .toLowerCase(Locale.ROOT)
                .replaceAll("(?s)\\(.*\\)|\\[]| unsigned| zerofill", "")
                .replaceFirst(".*\\.", "");
    }

    public static boolean isUnsigned(Column column) {
        return column.labels().isEmpty() && column.declaredType().contains(" unsigned");
    }
}
