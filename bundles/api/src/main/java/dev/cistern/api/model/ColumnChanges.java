package dev.cistern.api.model;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * The columns that a DDL statement renamed or dropped. Comparing the old and new table definitions cannot tell a rename
 * from a drop followed by an add.
 *
 * @param renamed maps each previous name to the new name
 */
public record ColumnChanges(Map<String, String> renamed, List<String> dropped) {
    /** No source allows this character in a column name. */
    private static final String SEPARATOR = "\0";

    /** Decodes {@link Field#COLUMN_CHANGES} from a {@code ddl} record's fields. The result is empty if it is absent. */
    public static ColumnChanges of(Fields fields) {
        Map<String, String> renamed = new LinkedHashMap<>();
        List<String> dropped = new ArrayList<>();
        String[] names = fields.text(Field.COLUMN_CHANGES).orElse("").split(SEPARATOR, -1);
        for (int i = 0; i + 1 < names.length; i += 2) {
            if (names[i + 1].isEmpty()) {
                dropped.add(names[i]);
            } else {
                renamed.put(names[i], names[i + 1]);
            }
        }
        return new ColumnChanges(renamed, dropped);
    }

    public boolean isEmpty() {
        return renamed.isEmpty() && dropped.isEmpty();
    }

    /**
     * Returns the value for {@link Field#COLUMN_CHANGES}: pairs of a previous name and a new name, all separated by
     * NUL. The new name of a dropped column is empty.
     */
    public String encode() {
        StringJoiner names = new StringJoiner(SEPARATOR);
        renamed.forEach((previous, name) -> names.add(previous).add(name));
        dropped.forEach(name -> names.add(name).add(""));
        return names.toString();
    }
}
