package dev.cistern.sink.jdbc.dialect;

import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * A table as the target's catalogue describes it.
 *
 * @param keyName the name of the primary key constraint; empty if there is none
 * @param surrogateKey an invisible column that exists only because the server demands a primary key. It is not among the
 *     columns or in the key.
 * @param orderSensitive whether a foreign key, a trigger or a second unique key makes the order of changes matter
 */
public record TargetTable(
        TableName name,
        List<TargetColumn> columns,
        List<String> key,
        String keyName,
        Optional<String> surrogateKey,
        boolean orderSensitive,
        String comment) {
    /** The start of the comment of every table that a sink has created. Its wording is a stored format. */
    public static final String COMMENT_PREFIX = "Cistern's copy of ";

    public boolean isCreatedBySink() {
        return comment.startsWith(COMMENT_PREFIX);
    }

    /**
     * Finds a column by its exact name, or else ignoring case. The second search skips the names in {@code taken},
     * which belong to other source columns.
     */
    public Optional<TargetColumn> column(String wanted, Collection<String> taken) {
        return columns.stream()
                .filter(column -> column.name().equals(wanted))
                .findAny()
                .or(() -> columns.stream()
                        .filter(column -> column.name().equalsIgnoreCase(wanted) && !taken.contains(column.name()))
                        .findFirst());
    }

    /** Whether a sink has created the table, and its columns still have the types that the sink chose. */
    public boolean hasTheSinksTypes() {
        return isCreatedBySink()
                && columns.stream()
                        .allMatch(column -> column.createdAs().stream()
                                .allMatch(type -> type.sql().equals(column.type())));
    }
}
