package dev.cistern.formats;

import dev.cistern.api.model.Column;
import java.util.Locale;

/** Parses a column's type as the source declares it, such as {@code int(10) unsigned}. */
public final class DeclaredTypes {
    private DeclaredTypes() {}

    /**
     * Returns the type's name in lower case, without arguments, array brackets, {@code unsigned}, {@code zerofill} or a
     * schema. Examples are {@code int} and {@code time with time zone}.
     */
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
