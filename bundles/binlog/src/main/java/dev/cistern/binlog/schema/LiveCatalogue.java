package dev.cistern.binlog.schema;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.table.TableLayout;
import java.util.Optional;

/**
 * The server's current table definitions. They are valid for an older row only if no DDL has changed the table since.
 */
public interface LiveCatalogue {
    /** An empty catalogue, for binlog files that are read without their server. */
    LiveCatalogue UNREACHABLE = new LiveCatalogue() {};

    default Optional<TableLayout> table(TableId table) {
        return Optional.empty();
    }

    /** Returns the label of an ENUM or SET member, whose index starts at 0, from any row that has that member. */
    default Optional<String> label(TableId table, Column column, int member) {
        return Optional.empty();
    }
}
