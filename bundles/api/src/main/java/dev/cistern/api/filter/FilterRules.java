package dev.cistern.api.filter;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.settings.Setting;
import org.jspecify.annotations.Nullable;

/**
 * Comma-separated globs, as users write them. A blank one is not set.
 *
 * @param include on {@code namespace.table}; blank means all tables
 * @param exclude on {@code namespace.table}; it wins over {@code include}
 * @param excludeColumns on {@code namespace.table.column}
 */
public record FilterRules(String include, String exclude, String excludeColumns) {

    /** Readers consult this setting too, to keep excluded values out of what they buffer. */
    public static final Setting<String> EXCLUDE_COLUMNS = patterns(
            "exclude.columns", "none", "Globs of the columns that never reach the disk, such as crm.customers.ssn");

    public static final FilterRules EVERYTHING = new FilterRules("", "", "");

    /** A setting of globs, in which the word that the manual gives as the default means that it is not set. */
    public static Setting<String> patterns(String key, String defaultWord, String description) {
        return new Setting<>(key, "", description, text -> text.equalsIgnoreCase(defaultWord) ? "" : text);
    }

    /** Rules on tables alone; null is not set. */
    public static FilterRules ofTables(@Nullable String include, @Nullable String exclude) {
        return new FilterRules(requireNonNullElse(include, ""), requireNonNullElse(exclude, ""), "");
    }

    public boolean admitsEverything() {
        return include.isBlank() && exclude.isBlank() && excludeColumns.isBlank();
    }
}
