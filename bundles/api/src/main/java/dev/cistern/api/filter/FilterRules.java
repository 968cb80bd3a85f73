package dev.cistern.api.filter;

/**
 * Comma-separated globs, as users write them. A blank one is not set.
 *
 * @param include on {@code namespace.table}; blank means all tables
 * @param exclude on {@code namespace.table}; it wins over {@code include}
 * @param excludeColumns on {@code namespace.table.column}
 */
public record FilterRules(String include, String exclude, String excludeColumns) {
    public static final FilterRules EVERYTHING = new FilterRules("", "", "");

    public boolean admitsEverything() {
        return include.isBlank() && exclude.isBlank() && excludeColumns.isBlank();
    }
}
