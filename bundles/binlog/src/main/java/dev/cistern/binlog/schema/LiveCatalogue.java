package dev.cistern.binlog.schema;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.table.TableLayout;
import java.util.Optional;

/** The server as it is now, which describes an older row only if no DDL lies between. */
public interface LiveCatalogue {
    /** For a log that is read without its server. */
    LiveCatalogue UNREACHABLE = new LiveCatalogue() {
        @Override
        public Optional<TableLayout> table(TableId table) {
            return Optional.empty();
        }

        @Override
        public Optional<String> label(TableId table, Column column, int member) {
            return Optional.empty();
        }
    };

    Optional<TableLayout> table(TableId table);

    /** A member of an ENUM or SET, counted from 0, as some row of the table shows it. */
    Optional<String> label(TableId table, Column column, int member);
}
