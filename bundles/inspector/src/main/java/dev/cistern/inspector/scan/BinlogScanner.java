package dev.cistern.inspector.scan;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventGroup;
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

/** Reads the files from their start, since boundaries, maps and definitions lie before the range, and shows a report the range. */
public final class BinlogScanner {
    private static final int EVENTS_PER_PROGRESS = 1024;

    private final ScanOptions selection;
    private final SchemaResolver names;
    private final Report report;
    private final Output output;
    private final RangeBounds bounds;

    /** XA transactions that were prepared on a wanted table, whose second phase names no table. */
    private final Set<Xid> wantedXids = new HashSet<>();

    private @Nullable TransactionStats open;
    private long events;
    private boolean begun;

    public BinlogScanner(ScanOptions selection, SchemaResolver names, Report report, Output output) {
        this.selection = selection;
        this.names = names;
        this.report = report;
        this.output = output;
        bounds = new RangeBounds(selection, this::flaw);
    }

    public void run() {
        BinlogFiles files = new BinlogFiles(selection::files, missing -> flaw(missing, begun));
        requireOrder(files.files());
        FileEventSource source =
                files.read(BinlogOffset.startOf(selection.start().file()));
        try (BinlogCursor cursor = new BinlogCursor(source)) {
            TableMapCache<MappedTable> tables = new TableMapCache<>(event -> {
                TableMap map = TableMap.of(event);
                return new MappedTable(map, cursor.start(), names, selection.includes(map.table()));
            });
            boolean ranDry = !cursor.walk(() -> !bounds.isPast(cursor) && visit(cursor, tables));
            bounds.finish(ranDry);
            endTransaction();
            boolean cut = ranDry && source.endsInsideEvent();
            if (cut && source.isFileInUse()) {
                output.note(source.point().file() + " is still being written; it was read up to "
                        + source.point().offset() + ".");
            } else if (cut && report.needsWholeRange()) {
                throw source.cutOff();
            }
            output.clearProgress();
            report.finish();
            if (cut && !source.isFileInUse()) {
                throw source.cutOff();
            }
        } finally {
            output.clearProgress();
        }
    }

    private boolean visit(BinlogCursor cursor, TableMapCache<MappedTable> tables) {
        if (++events % EVENTS_PER_PROGRESS == 0) {
            output.progress(() -> selection.progressAt(cursor.end()));
        }
        begun = bounds.admits(cursor);
        Event event = cursor.event();
        BinlogCursor.Statement statement = cursor.statement();
        List<TableChange> changes = List.of();
        if (statement != null && !statement.effect().changes().isEmpty()) {
            changes = names.follow(statement, requireNonNull(cursor.group()).isExplicit()).stream()
                    .filter(this::isWanted)
                    .toList();
            tables.clear();
        }
        MappedTable table = event.type() == EventType.TABLE_MAP ? tables.add(event) : null;
        if (begun) {
            show(cursor, event.type().rowOp() != null ? tables.of(event) : table, changes);
        }
        return !bounds.isLast(cursor);
    }

    private void show(BinlogCursor cursor, @Nullable MappedTable table, List<TableChange> changes) {
        EventGroup group = cursor.group();
        boolean wanted = table != null
                ? table.isWanted()
                : selection.filter().isEmpty() || !changes.isEmpty() || concernsWanted(cursor.statement());
        int rows = table != null && wanted && cursor.event().type().rowOp() != null
                ? table.rows().forEach(cursor.event(), () -> {})
                : 0;
        if (group != null && cursor.opensGroup()) {
            endTransaction();
            open = new TransactionStats(group);
        }
        ScannedEvent step = new ScannedEvent(cursor, table, rows, changes, wanted);
        report.event(step);
        if (group != null && open != null) {
            open.add(step);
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
                    && ended.ending() == EventGroup.Ending.PREPARE
                    && ended.isWanted()
                    && selection.filter().isPresent()) {
                wantedXids.add(xid);
            }
            report.transaction(ended);
        }
    }

    private boolean isWanted(TableChange change) {
        TableId former = change.formerName();
        return selection.includes(change.table()) || (former != null && selection.includes(former));
    }

    private boolean concernsWanted(BinlogCursor.@Nullable Statement statement) {
        StatementEffect effect = statement == null ? StatementEffect.Marker.NOTHING : statement.effect();
        if (effect instanceof StatementEffect.Dml dml) {
            return dml.tables().isEmpty()
                    || dml.tables().stream().anyMatch(table -> selection.includes(table) || names.isView(table));
        }
        return effect instanceof StatementEffect.XaOutcome outcome && wantedXids.remove(outcome.xid());
    }

    private void requireOrder(List<String> files) {
        for (int i = 1; i < files.size(); i++) {
            if (BinlogFiles.countBetween(files.get(i - 1), files.get(i)).orElse(0L) < 0) {
                flaw(CisternException.invalid(
                        files.get(i) + " is given after " + files.get(i - 1), "Give the files oldest first"));
            }
        }
    }

    private void flaw(CisternException flaw) {
        flaw(flaw, true);
    }

    private void flaw(CisternException flaw, boolean inRange) {
        if (inRange && report.needsWholeRange()) {
            throw flaw;
        }
        output.note(String.valueOf(flaw.getMessage()));
    }
}
