package dev.cistern.reader.db2.schema;

import dev.cistern.reader.db2.connection.ReadLogApi;
import dev.cistern.reader.db2.log.Db2Change;
import dev.cistern.reader.db2.log.Db2LogRecord;
import dev.cistern.reader.db2.log.LogRecordHeader;
import dev.cistern.reader.db2.log.LogRecordParser;
import dev.cistern.reader.db2.log.Lri;
import dev.cistern.support.capture.PollTimer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds the DDL between a position and the end of the log. The catalogue shows only current definitions, which hold for
 * an earlier position only as far as no such DDL has changed the table. Each part of the log is searched once. Only the
 * capture thread uses an instance.
 */
public final class DdlLookahead {
    private final ReadLogApi api;
    private final PollTimer pollTimer;
    private final Map<Integer, List<Db2Change>> ddlByTable = new HashMap<>();
    private Lri searchedUpTo = Lri.NONE;

    public DdlLookahead(ReadLogApi api, PollTimer pollTimer) {
        this.api = api;
        this.pollTimer = pollTimer;
    }

    /**
     * Searches up to the current end of the log. Call it after reading the catalogue, and never with a lower LRI than
     * before.
     */
    void searchFrom(Lri start) {
        ddlByTable
                .values()
                .forEach(changes -> changes.removeIf(change -> change.lri().compareTo(start) < 0));
        ddlByTable.values().removeIf(List::isEmpty);
        searchedUpTo = searchedUpTo.compareTo(start) < 0 ? start : searchedUpTo;
        // Stop at the current end, since the end of a busy log keeps moving.
        Lri end = api.status().end();
        for (boolean atEnd = false; !atEnd && searchedUpTo.compareTo(end) < 0; ) {
            pollTimer.throwIfAborted();
            ReadLogApi.Batch batch = api.read(searchedUpTo);
            batch.records().stream()
                    .filter(logRecord -> logRecord.header().kind() == LogRecordHeader.Kind.COMPONENT)
                    .forEach(this::collectDdl);
            searchedUpTo = batch.next();
            atEnd = batch.atEnd();
        }
    }

    /** The kinds of DDL, at or after {@code start}, on any of the given table ids. */
    Set<Db2Change.Kind> ddlFrom(Lri start, List<Integer> ids) {
        return ids.stream()
                .flatMap(id -> ddlByTable.getOrDefault(id, List.of()).stream())
                .filter(change -> change.lri().compareTo(start) >= 0)
                .map(Db2Change::kind)
                .collect(Collectors.toSet());
    }

    private void collectDdl(Db2LogRecord logRecord) {
        for (Db2Change change : LogRecordParser.parse(logRecord, table -> false)) {
            if (change.kind().changesDefinition()) {
                List<Db2Change> changes = ddlByTable.computeIfAbsent(change.tableIds(), table -> new ArrayList<>());
                int undone = changes.stream().map(Db2Change::kind).toList().lastIndexOf(change.kind());
                if (!logRecord.header().isCompensation()) {
                    changes.add(change);
                } else if (undone >= 0) {
                    changes.remove(undone);
                }
            }
        }
    }
}
