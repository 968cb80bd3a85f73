package dev.cistern.api.undo;

import dev.cistern.api.model.TableId;
import java.util.List;

/**
 * A foreign key.
 *
 * @param collations for each column, the rule by which it equates texts; empty if it compares their bytes
 */
public record ReferentialConstraint(
        TableId child,
        List<String> columns,
        TableId parent,
        List<String> parentColumns,
        Action onDelete,
        Action onUpdate,
        List<String> collations) {
    /** What happens to the children of a row that is deleted, or whose referenced values change. */
    public enum Action {
        RESTRICT,
        CASCADE,
        /** Their columns are set to NULL or to their defaults. */
        RESET
    }
}
