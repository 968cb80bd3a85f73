package dev.cistern.sink.jdbc.dialect;

import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * A table as the target's catalogue shows it.
 *
 * @param keyName the name of the primary key's constraint; empty if it has none
 * @param ordered whether the order of changes matters to it, through a foreign key, a trigger or a second unique key
 */
public record TargetTable(
        TableName name, List<TargetColumn> columns, List<String> key, String keyName, boolean ordered, String comment) {
    /** How the comment of a table that a sink has made begins. */
    public static final String MARK = "Cistern's copy of ";

    public boolean isOwn() {
        return comment.startsWith(MARK);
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
