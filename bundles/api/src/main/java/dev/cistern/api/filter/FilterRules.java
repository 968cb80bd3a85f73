package dev.cistern.api.filter;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * Comma-separated globs, as users write them. A blank one is not set.
 *
 * @param include on {@code namespace.table}; blank means all tables
 * @param exclude on {@code namespace.table}; it wins over {@code include}
 * @param excludeColumns on {@code namespace.table.column}
 */
public record FilterRules(String include, String exclude, String excludeColumns) {
    public static final FilterRules EVERYTHING = new FilterRules("", "", "");

    /** Rules on tables alone; null is not set. */
    public static FilterRules ofTables(@Nullable String include, @Nullable String exclude) {
        return new FilterRules(requireNonNullElse(include, ""), requireNonNullElse(exclude, ""), "");
    }

    public boolean admitsEverything() {
        return include.isBlank() && exclude.isBlank() && excludeColumns.isBlank();
    }
}
