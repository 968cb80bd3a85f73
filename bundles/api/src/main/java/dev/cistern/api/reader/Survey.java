package dev.cistern.api.reader;

import dev.cistern.api.model.TableId;
import java.util.List;
import java.util.Map;

/**
 * What a reader finds when it looks at a source and changes nothing.
 *
 * @param tables all that it could capture, whatever the filter says
 * @param columns the column names of those tables, as far as the reader can list them
 */
public record Survey(List<Prerequisite> prerequisites, List<TableId> tables, Map<TableId, List<String>> columns) {
    public Survey(List<Prerequisite> prerequisites, List<TableId> tables) {
        this(prerequisites, tables, Map.of());
    }
}
