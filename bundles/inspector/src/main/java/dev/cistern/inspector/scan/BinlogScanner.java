package dev.cistern.inspector.scan;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventGroup;
import dev.cistern.binlog.cursor.EventGroup.Ending;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.file.BinlogFiles;
import dev.cistern.binlog.file.FileEventSource;
import dev.cistern.binlog.row.TableMapCache;
import dev.cistern.binlog.table.TableMap;
import dev.cistern.inspector.output.Output;
import dev.cistern.mysql.sql.StatementEffect;
import dev.cistern.mysql.sql.TableChange;
import dev.cistern.mysql.sql.Xid;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Scans binlog files, and passes the events and transactions in the requested range to a report. The scan always starts
 * at the top of the first file, because transaction boundaries, table maps and DDL before the range are needed to
 * interpret it. An instance serves one scan on one thread.
 */
public final class BinlogScanner {
    private static final int EVENTS_PER_PROGRESS = 1024;

    private final ScanOptions options;
    private final SchemaResolver schemas;
    private final Report report;
    private final Output output;
    private final RangeBounds bounds;

    /**
     * Prepared XA transactions that changed an included table. Their commit names no table, so it is matched by XID.
     */
    private final Set<Xid> wantedXids = new HashSet<>();

    private @Nullable TransactionStats open;
    private long events;
    private boolean inRange;

    public BinlogScanner(ScanOptions options, SchemaResolver schemas, Report report, Output output) {
        this.options = options;
        this.schemas = schemas;
        this.report = report;
        this.output = output;
        bounds = new RangeBounds(options, this::reportProblem);
    }

    public void run() {
        BinlogFiles files = new BinlogFiles(options::files, this::reportMissingFiles);
        requireOrder(files.files());
        FileEventSource source = files.read(BinlogOffset.startOf(options.start().file()));
        try (BinlogCursor cursor = new BinlogCursor(source)) {
            TableMapCache<MappedTable> tables = new TableMapCache<>(event -> {
                TableMap map = TableMap.of(event);
                return new MappedTable(map, cursor.eventStart(), schemas, options.includes(map.table()));
            });
            boolean reachedEnd = !cursor.advanceWhile(() -> !bounds.isPast(cursor) && visit(cursor, tables));
            bounds.finish();
            if (reachedEnd) {
                bounds.requireStartReached();
            }
            endTransaction();
            boolean truncated = reachedEnd && source.endsInsideEvent();
            if (truncated && source.isFileInUse()) {
                output.note(source.position().file() + " is still being written; it was read up to "
                        + source.position().offset() + ".");
            } else if (truncated && report.needsWholeRange()) {
                throw source.truncatedFileError();
            }
            output.clearProgress();
            report.finish();
            if (truncated && !source.isFileInUse()) {
                throw source.truncatedFileError();
            }
        } finally {
            output.clearProgress();
        }
    }

    private boolean visit(BinlogCursor cursor, TableMapCache<MappedTable> tables) {
        if (++events % EVENTS_PER_PROGRESS == 0) {
            output.progress(() -> options.progressAt(cursor.eventEnd()));
        }
        inRange = bounds.advance(cursor);
        Event event = cursor.event();
        BinlogCursor.Statement statement = cursor.statement();
        List<TableChange> changes = List.of();
        if (statement != null && !statement.effect().changes().isEmpty()) {
            changes = schemas.apply(statement, requireNonNull(cursor.group()).isExplicit()).stream()
                    .filter(this::isWanted)
                    .toList();
            tables.clear();
        }
        MappedTable table = event.type() == EventType.TABLE_MAP ? tables.add(event) : null;
        if (inRange) {
            dispatch(cursor, event.type().rowOp() != null ? tables.get(event) : table, changes);
        }
        return !bounds.isLast(cursor);
    }

    private void dispatch(BinlogCursor cursor, @Nullable MappedTable table, List<TableChange> changes) {
        EventGroup group = cursor.group();
        boolean wanted = table != null
                ? table.isWanted()
                : options.filter().isEmpty() || !changes.isEmpty() || affectsWantedTable(cursor.statement());
        int rows = table != null && wanted && cursor.event().type().rowOp() != null
                ? table.rows().forEach(cursor.event(), () -> {})
                : 0;
        if (group != null && cursor.opensGroup()) {
            endTransaction();
            open = new TransactionStats(group);
        }
        ScannedEvent scanned = new ScannedEvent(cursor, table, rows, changes, wanted);
        report.event(scanned);
        if (group != null && open != null) {
            open.add(scanned);
            if (group.ending() != null) {
                endTransaction();
            }
        }
    }

    private void endTransaction() {
        TransactionStats ended = open;
        open = null;
        if (ended != null) {
            Xid xid = ended.group().xid();
            if (xid != null
                    && ended.ending() == Ending.PREPARE
                    && ended.isWanted()
                    && options.filter().isPresent()) {
                wantedXids.add(xid);
            }
            report.transaction(ended);
        }
    }

    private boolean isWanted(TableChange change) {
        TableId previousName = change.previousName();
        return options.includes(change.table()) || (previousName != null && options.includes(previousName));
    }

    private boolean affectsWantedTable(BinlogCursor.@Nullable Statement statement) {
        StatementEffect effect = statement == null ? StatementEffect.Marker.NOTHING : statement.effect();
        if (effect instanceof StatementEffect.Dml dml) {
            return dml.tables().isEmpty()
                    || dml.tables().stream().anyMatch(table -> options.includes(table) || schemas.isView(table));
        }
        return effect instanceof StatementEffect.XaOutcome outcome && wantedXids.remove(outcome.xid());
    }

    private void requireOrder(List<String> files) {
        for (int i = 1; i < files.size(); i++) {
            if (BinlogFiles.countFilesBetween(files.get(i - 1), files.get(i)).orElse(0L) < 0) {
                reportProblem(CisternException.invalid(
                        files.get(i) + " is given after " + files.get(i - 1), "Give the files oldest first"));
            }
        }
    }

    /** Files that are missing before the range cannot make the report incomplete, so they only get a note. */
    private void reportMissingFiles(CisternException missing) {
        if (inRange) {
            reportProblem(missing);
        } else {
            output.note(String.valueOf(missing.getMessage()));
        }
    }

    /** Fails if the report needs the whole range, and prints a note otherwise. */
    private void reportProblem(CisternException problem) {
        if (report.needsWholeRange()) {
            throw problem;
        }
        output.note(String.valueOf(problem.getMessage()));
    }
}
