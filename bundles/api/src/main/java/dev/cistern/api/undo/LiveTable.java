package dev.cistern.api.undo;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table as the source's catalogue describes it now.
 *
 * @param columns by name, in the table's order
 * @param foreignKeys its own foreign keys, and those that refer to it
 * @param obstacle why its changes cannot be undone, as a phrase that follows its name; null if they can
 */
public record LiveTable(
        Map<String, ColumnKind> columns,
        List<ReferentialConstraint> foreignKeys,
        @Nullable String obstacle) {
    /** Who gives a column its value. */
    public enum ColumnKind {
        PLAIN,
        /** The server computes the value, and no statement may give one. */
        GENERATED,
        /** The server sets the value in each update that does not. */
        SET_ON_UPDATE,
        /** An insert may give the value, and an update may not. */
        INSERT_ONLY
    }
}
