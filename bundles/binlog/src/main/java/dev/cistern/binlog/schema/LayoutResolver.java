package dev.cistern.binlog.schema;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.cursor.Binlog;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.row.RowDecoder;
import dev.cistern.binlog.table.OceanBaseLayout;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.TableMap;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the table layout with which a table map's rows were written. It uses the schema history if that matches the
 * map. Otherwise it uses the map itself if that has full metadata, or else the live catalogue if the binlog has no
 * later DDL on the table. If none of these applies, it fails instead of guessing. Not thread-safe.
 */
public final class LayoutResolver {
    private static final int SEQUENCE_COLUMNS = 8;

    private final SchemaHistory history;
    private final Binlog binlog;
    private final LiveCatalogue catalogue;
    private final String remedy;
    private final DdlTargets ddlAhead;
    /** The end of the scan for later DDL, so that each part of the binlog is scanned at most once. */
    private @Nullable BinlogOffset scannedTo;

    /**
     * The DDL between {@code behindFrom} and {@code behindTo}. That range is extended at both ends and not scanned
     * again, because thousands of XA transactions may span it.
     */
    private final DdlTargets ddlBehind;

    private @Nullable BinlogOffset behindFrom;
    private @Nullable BinlogOffset behindTo;

    /** The remedy is shown to the user when a table's columns cannot be determined. */
    public LayoutResolver(SchemaHistory history, Binlog binlog, LiveCatalogue catalogue, String remedy) {
        this.history = history;
        this.binlog = binlog;
        this.catalogue = catalogue;
        this.remedy = remedy;
        ddlAhead = new DdlTargets(history::canonical);
        ddlBehind = new DdlTargets(history::canonical);
    }

    /** Whether a map belongs to a MariaDB sequence, whose state is logged as the rows of a table. */
    public boolean isSequence(TableMap map) {
        return map.format().mariaDb()
                && map.columns().size() == SEQUENCE_COLUMNS
                && history.stateOf(map.table()) == TableState.NoTable.VIEW_OR_SEQUENCE;
    }

    /** Returns the layout for a map at the given position, which must be the position that the history has reached. */
    public TableLayout resolve(TableMap map, BinlogOffset position) {
        TableState state = history.stateOf(map.table());
        String reason =
                state instanceof TableState.Unknown unknown ? unknown.reason() : SchemaHistory.CREATED_EARLIER.reason();
        Optional<TableLayout> fromHistory = Optional.empty();
        if (state instanceof TableState.Known known) {
            TableLayout layout = known.layout().completedBy(map);
            Optional<String> mismatch = layout.findMismatch(map);
            if (mismatch.isEmpty() && layout.hasKnownCharsets()) {
                return layout;
            }
            fromHistory = mismatch.isEmpty() ? Optional.of(layout) : fromHistory;
            reason = mismatch.orElse("");
        }
        Optional<TableLayout> found =
                map.hasFullMetadata() ? Optional.of(TableLayout.fromFullMetadata(map)) : catalogue.table(map.table());
        if (!map.hasFullMetadata() && found.isPresent()) {
            // DDL is logged before it is visible in the catalogue, so the binlog must be scanned after the catalogue is
            // read.
            Optional<String> mismatch = found.get().findMismatch(map).map(text -> "on the live server " + text);
            Optional<String> conflict = findLaterDdl(map.table(), position)
                    .map(later -> "DDL at " + later + " has changed it since")
                    .or(() -> mismatch);
            if (conflict.isPresent()) {
                reason += ", and " + conflict.get();
                found = Optional.empty();
            }
        }
        found.ifPresent(layout -> history.put(map.table(), new TableState.Known(layout)));
        if (found.isEmpty() && fromHistory.isEmpty()) {
            throw unknownColumnsError(map.table(), reason);
        }
        return (found.isPresent() ? found : fromHistory).orElseThrow().completedBy(map);
    }

    /** Fits the history's layout to a map of OceanBase's binlog service. If it does not fit, {@link #resolve} must decide. */
    public Optional<OceanBaseLayout> resolveForOceanBase(TableMap map) {
        return history.stateOf(map.table()) instanceof TableState.Known known
                ? OceanBaseLayout.of(known.layout(), map)
                : Optional.empty();
    }

    /**
     * Returns a resolver for maps at an earlier position, such as those of a prepared XA transaction, while the history
     * is at a later position. Calls must come in the order of their later positions.
     */
    public Function<TableMap, TableLayout> resolverForEarlier(BinlogOffset earlier, BinlogOffset later) {
        if (behindFrom == null || behindTo == null || behindTo.compareTo(earlier) < 0) {
            behindFrom = earlier;
            behindTo = earlier;
        }
        if (earlier.compareTo(behindFrom) < 0) {
            ddlBehind.scan(binlog.read(earlier), behindFrom);
            behindFrom = earlier;
        }
        ddlBehind.scan(binlog.read(behindTo), later);
        behindTo = later;
        return map -> {
            Optional<BinlogOffset> ddl =
                    ddlBehind.lastChangeOf(map.table()).filter(position -> position.compareTo(earlier) >= 0);
            if (ddl.isPresent() && !map.hasFullMetadata()) {
                throw unknownColumnsError(
                        map.table(), "DDL at " + ddl.get() + " changed it before the transaction committed");
            }
            return ddl.isPresent() ? TableLayout.fromFullMetadata(map) : resolve(map, later);
        };
    }

    /** Returns the resolver for a table's ENUM and SET labels. See {@link LossyLabels}. */
    public RowDecoder.LabelResolver labelResolver(TableMap map) {
        return map.hasFullMetadata() ? RowDecoder.LabelResolver.DECLARED : LossyLabels.resolver(catalogue, map.table());
    }

    private Optional<BinlogOffset> findLaterDdl(TableId table, BinlogOffset position) {
        scannedTo = ddlAhead.scan(
                binlog.read(scannedTo == null || scannedTo.compareTo(position) < 0 ? position : scannedTo), null);
        return ddlAhead.lastChangeOf(table).filter(ddl -> ddl.compareTo(position) >= 0);
    }

    private CisternException unknownColumnsError(TableId table, String reason) {
        return CisternException.fatal("The columns that " + table + " had here are not known: " + reason, remedy);
    }
}
