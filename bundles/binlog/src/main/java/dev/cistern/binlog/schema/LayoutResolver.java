package dev.cistern.binlog.schema;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.cursor.Binlog;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.row.RowDecoder;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.TableMap;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the layout under which a table map's rows were written: the history's if it fits them, else the map's own if its
 * metadata is full, else the server's of today if the log shows no DDL on the table since. Failing all, it refuses.
 */
public final class LayoutResolver {
    private static final int SEQUENCE_COLUMNS = 8;

    private final SchemaHistory history;
    private final Binlog binlog;
    private final LiveCatalogue today;
    private final String remedy;
    private final DdlTargets ahead;
    /** Each part of the log is read ahead at most once. */
    private @Nullable BinlogOffset scannedTo;

    /** What DDL did in one stretch of the log, which grows at both ends: thousands of XA transactions may span it. */
    private final DdlTargets behind;

    private @Nullable BinlogOffset behindFrom;
    private @Nullable BinlogOffset behindTo;

    /** The remedy is for a table whose columns cannot be known. */
    public LayoutResolver(SchemaHistory history, Binlog binlog, LiveCatalogue today, String remedy) {
        this.history = history;
        this.binlog = binlog;
        this.today = today;
        this.remedy = remedy;
        ahead = new DdlTargets(history::canonical);
        behind = new DdlTargets(history::canonical);
    }

    /** MariaDB logs the state of a sequence as rows of a table. */
    public boolean isSequence(TableMap map) {
        return map.format().mariaDb()
                && map.columns().size() == SEQUENCE_COLUMNS
                && history.of(map.table()) == TableState.NoTable.VIEW_OR_SEQUENCE;
    }

    /** For a map at the history's place, which is this point. */
    public TableLayout at(TableMap map, BinlogOffset point) {
        TableState knowledge = history.of(map.table());
        String reason = knowledge instanceof TableState.Unknown unknown
                ? unknown.reason()
                : "its CREATE TABLE is not in the log that was read";
        Optional<TableLayout> remembered = Optional.empty();
        if (knowledge instanceof TableState.Known known) {
            TableLayout layout = known.layout().completedBy(map);
            Optional<String> misfit = layout.misfit(map);
            if (misfit.isEmpty() && layout.knowsCharsets()) {
                return layout;
            }
            remembered = misfit.isEmpty() ? Optional.of(layout) : remembered;
            reason = misfit.orElse("");
        }
        Optional<TableLayout> found =
                map.isFull() ? Optional.of(TableLayout.describedBy(map)) : today.table(map.table());
        if (!map.isFull() && found.isPresent()) {
            // DDL is logged before it shows in the catalogue, so the log is asked second.
            Optional<String> objection =
                    laterDdl(map.table(), point).map(later -> "DDL at " + later + " has changed it since");
            objection = objection.isPresent()
                    ? objection
                    : found.get().misfit(map).map(misfit -> "on the server today " + misfit);
            reason += objection.map(text -> ", and " + text).orElse("");
            found = objection.isPresent() ? Optional.empty() : found;
        }
        found.ifPresent(layout -> history.learn(map.table(), new TableState.Known(layout)));
        if (found.isEmpty() && remembered.isEmpty()) {
            throw unknown(map.table(), reason);
        }
        return (found.isPresent() ? found : remembered).orElseThrow().completedBy(map);
    }

    /** For maps from an earlier point, such as an XA transaction's, while the history is at a later one. Ask in the order of the later points. */
    public Function<TableMap, TableLayout> between(BinlogOffset earlier, BinlogOffset later) {
        if (behindFrom == null || behindTo == null || behindTo.compareTo(earlier) < 0) {
            behindFrom = earlier;
            behindTo = earlier;
        }
        if (earlier.compareTo(behindFrom) < 0) {
            behind.scan(binlog.read(earlier), behindFrom);
            behindFrom = earlier;
        }
        behind.scan(binlog.read(behindTo), later);
        behindTo = later;
        return map -> {
            Optional<BinlogOffset> ddl = behind.of(map.table()).filter(point -> point.compareTo(earlier) >= 0);
            if (ddl.isPresent() && !map.isFull()) {
                throw unknown(map.table(), "DDL at " + ddl.get() + " changed it before the transaction committed");
            }
            return ddl.isPresent() ? TableLayout.describedBy(map) : at(map, later);
        };
    }

    /** The true labels of a table's ENUM and SET columns. */
    public RowDecoder.Labels labelsOf(TableMap map) {
        return map.isFull() ? RowDecoder.Labels.DECLARED : LossyLabels.confirmedBy(today, map.table());
    }

    private Optional<BinlogOffset> laterDdl(TableId table, BinlogOffset point) {
        scannedTo =
                ahead.scan(binlog.read(scannedTo == null || scannedTo.compareTo(point) < 0 ? point : scannedTo), null);
        return ahead.of(table).filter(ddl -> ddl.compareTo(point) >= 0);
    }

    private CisternException unknown(TableId table, String reason) {
        return CisternException.fatal("The columns that " + table + " had here are not known: " + reason, remedy);
    }
}
