package dev.cistern.inspector.scan;

import dev.cistern.api.model.TableId;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.row.RowScanner;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.TableMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A table as one table map event describes it. */
public final class MappedTable {
    private final TableMap map;
    private final BinlogOffset mappedAt;
    private final SchemaResolver schemas;
    private final RowScanner rows;
    private final boolean wanted;
    private @Nullable Object attachment;

    MappedTable(TableMap map, BinlogOffset mappedAt, SchemaResolver schemas, boolean wanted) {
        // The size of a value of MariaDB's old temporal types depends on a scale that only the definition gives.
        this.map = map.format().mariaDb() && map.hasOldTemporals() && wanted
                ? map.withScalesOf(schemas.layoutOf(map, mappedAt))
                : map;
        this.mappedAt = mappedAt;
        this.schemas = schemas;
        this.wanted = wanted;
        rows = new RowScanner(this.map);
    }

    public TableId id() {
        return map.table();
    }

    public TableMap map() {
        return map;
    }

    public RowScanner rows() {
        return rows;
    }

    /** Returns the table's definition, or fails with the reason why its columns are unknown. */
    public TableLayout layout() {
        return schemas.layoutOf(map, mappedAt);
    }

    /** Returns the one object that the report keeps for this table map, creating it on the first call. */
    public <T> T computeAttachment(Class<T> type, Supplier<T> factory) {
        if (attachment == null) {
            attachment = factory.get();
        }
        return type.cast(attachment);
    }

    /** Whether this is a sequence, whose state MariaDB logs as rows. */
    public boolean isSequence() {
        return schemas.isSequence(map);
    }

    boolean isWanted() {
        return wanted;
    }
}
