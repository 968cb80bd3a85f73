package dev.cistern.sink.jdbc.rows;

import dev.cistern.sink.jdbc.dialect.Dialect;
import java.util.Collections;
import java.util.List;

/** Writes the SQL condition for the rows that have any of several keys. Each key's values are parameters. */
public record KeyCondition(List<String> quotedColumns) {
    public static KeyCondition of(Dialect dialect, TableBinding binding) {
        return new KeyCondition(binding.keyNames().stream().map(dialect::quote).toList());
    }

    public String forKeys(int count) {
        return quotedColumns.size() == 1
                ? quotedColumns.get(0) + " IN (" + String.join(",", Collections.nCopies(count, "?")) + ")"
                : String.join(
                        " OR ", Collections.nCopies(count, "(" + String.join(" = ? AND ", quotedColumns) + " = ?)"));
    }
}
