package dev.cistern.sink.jdbc.dialect;

import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * A table as the target's catalogue shows it.
 *
 * @param keyName the name of the primary key's constraint; empty if it has none
 * @param orderSensitive whether the order of changes matters to it, through a foreign key, a trigger or a second unique key
 */
public record TargetTable(
        TableName name,
        List<TargetColumn> columns,
        List<String> key,
        String keyName,
        boolean orderSensitive,
        String comment) {
    /** How the comment of a table that a sink has made begins. */
    public static final String COMMENT_PREFIX = "Cistern's copy of ";

    public boolean isCreatedBySink() {
        return comment.startsWith(COMMENT_PREFIX);
    }

    /** A name that no column has may stand for one that differs only in case, unless that is among {@code taken}. */
    public Optional<TargetColumn> column(String wanted, Collection<String> taken) {
        return columns.stream()
                .filter(column -> column.name().equals(wanted))
                .findAny()
                .or(() -> columns.stream()
                        .filter(column -> column.name().equalsIgnoreCase(wanted) && !taken.contains(column.name()))
                        .findFirst());
    }
}
