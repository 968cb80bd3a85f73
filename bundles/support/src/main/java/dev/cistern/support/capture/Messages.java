package dev.cistern.support.capture;

import dev.cistern.api.model.TableId;
import dev.cistern.support.sql.SqlTokens;
import java.util.Collection;
import java.util.stream.Collectors;

/** Parts of error messages and prerequisite reports that several readers use. */
public final class Messages {
    /** The end of a remedy for a part of the log that cannot be read. */
    public static final String SKIP_AHEAD = "skip ahead with cdc:reposition to now, which records a gap";

    /** The remedy for a table whose changes cannot be read. */
    public static final String EXCLUDE_OR_SKIP = "Exclude the table, or " + SKIP_AHEAD;

    private static final int MAX_NAMES = 10;
    private static final int MAX_STATEMENTS = 20;

    private Messages() {}

    /** Lists the first few names in alphabetical order, and says how many more there are. */
    public static String listNames(Collection<?> names) {
        return names.stream().map(Object::toString).sorted().limit(MAX_NAMES).collect(Collectors.joining(", "))
                + (names.size() > MAX_NAMES ? " and " + (names.size() - MAX_NAMES) + " more" : "");
    }

    /** Returns an ALTER TABLE statement for each of the first few tables in alphabetical order. */
    public static String[] alterStatements(Collection<TableId> tables, String clause) {
        return tables.stream()
                .map(table -> "ALTER TABLE " + SqlTokens.quote(table) + " " + clause + ";")
                .sorted()
                .limit(MAX_STATEMENTS)
                .toArray(String[]::new);
    }
}
