package dev.cistern.api.reader;

import dev.cistern.api.model.TableId;
import java.util.List;
import java.util.Map;

/**
 * The result of {@link ReaderProvider#survey}: what a reader found in a source without changing it.
 *
 * @param tables every table that the reader could capture, regardless of the filter
 * @param columns the column names of those tables, as far as the reader can list them
 */
public record Survey(List<Prerequisite> prerequisites, List<TableId> tables, Map<TableId, List<String>> columns) {
    public Survey(List<Prerequisite> prerequisites, List<TableId> tables) {
        this(prerequisites, tables, Map.of());
    }
}
