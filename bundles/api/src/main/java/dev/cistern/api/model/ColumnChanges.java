package dev.cistern.api.model;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * What two definitions of a table cannot tell: which columns DDL renamed, and which it dropped.
 *
 * @param renamed each former name, with the new one
 */
public record ColumnChanges(Map<String, String> renamed, List<String> dropped) {
    /** No source allows it in a name. */
    private static final String SEPARATOR = "\0";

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

    /** The field's text: pairs of a former name and the new one, which is empty for a dropped column. */
    public String encode() {
        StringJoiner names = new StringJoiner(SEPARATOR);
        renamed.forEach((former, name) -> names.add(former).add(name));
        dropped.forEach(name -> names.add(name).add(""));
        return names.toString();
    }
}
