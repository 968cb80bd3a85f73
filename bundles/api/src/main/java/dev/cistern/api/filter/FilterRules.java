package dev.cistern.api.filter;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.settings.Setting;
import dev.cistern.api.settings.Settings;
import org.jspecify.annotations.Nullable;

/**
 * A filter's settings as comma-separated globs, in the form that users write. A blank value means "not set".
 *
 * @param include patterns for {@code namespace.table}; blank includes all tables
 * @param exclude patterns for {@code namespace.table}, which take precedence over {@code include}
 * @param excludeColumns patterns for {@code namespace.table.column}
 */
public record FilterRules(String include, String exclude, String excludeColumns) {

    /** Declared here because readers also consult it, to keep excluded values out of their transaction buffers. */
    public static final Setting<String> EXCLUDE_COLUMNS = patternSetting(
            "exclude.columns", "none", "Globs of the columns that never reach the disk, such as crm.customers.ssn");

    public static final Setting<String> MASK_COLUMNS = patternSetting(
            "mask.columns",
            "none",
            "Globs of the columns that are stored as keyed hashes, such as crm.customers.email");

    public static final FilterRules EVERYTHING = new FilterRules("", "", "");

    /**
     * Declares a setting that holds globs.
     *
     * @param defaultWord the default as the manual shows it, such as {@code all}; this word is read as "not set"
     */
    public static Setting<String> patternSetting(String key, String defaultWord, String description) {
        return new Setting<>(key, "", description, text -> text.equalsIgnoreCase(defaultWord) ? "" : text);
    }

    /** Returns whether a store has columns whose values must not reach the disk, because they are excluded or masked. */
    public static boolean hidesValues(Settings store) {
        return !store.get(EXCLUDE_COLUMNS).isEmpty() || !store.get(MASK_COLUMNS).isEmpty();
    }

    /** Returns rules that exclude no columns. A null argument means "not set". */
    public static FilterRules ofTables(@Nullable String include, @Nullable String exclude) {
        return new FilterRules(requireNonNullElse(include, ""), requireNonNullElse(exclude, ""), "");
    }

    public boolean includesEverything() {
        return include.isBlank() && exclude.isBlank() && excludeColumns.isBlank();
    }
}
