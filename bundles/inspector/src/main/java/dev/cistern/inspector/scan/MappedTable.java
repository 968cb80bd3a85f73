package dev.cistern.inspector.scan;

import dev.cistern.api.model.TableId;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.row.RowScanner;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.TableMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A table as one map describes it. */
public final class MappedTable {
    private final TableMap map;
    private final BinlogOffset mappedAt;
    private final SchemaResolver schemas;
    private final RowScanner rows;
    private final boolean wanted;
    private @Nullable Object attachment;

    MappedTable(TableMap map, BinlogOffset mappedAt, SchemaResolver schemas, boolean wanted) {
        // Only the table's definition tells how many bytes a value of MariaDB's old time types takes.
        this.map = map.format().mariaDb() && map.hasOldTimes() && wanted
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

    /** Fails with the reason if the columns are not known. */
    public TableLayout layout() {
        return schemas.layoutOf(map, mappedAt);
    }

    /** What a report keeps for this table, made when it is first asked for. */
    public <T> T computeAttachment(Class<T> type, Supplier<T> factory) {
        if (attachment == null) {
            attachment = factory.get();
        }
        return type.cast(attachment);
    }

    /** MariaDB logs the state of a sequence as rows. */
    public boolean isSequence() {
        return schemas.isSequence(map);
    }

    boolean isWanted() {
        return wanted;
    }
}
