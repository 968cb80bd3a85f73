package dev.cistern.reader.db2.schema;

import dev.cistern.reader.db2.connection.ReadLogApi;
import dev.cistern.reader.db2.decode.Db2Change;
import dev.cistern.reader.db2.decode.Db2LogRecord;
import dev.cistern.reader.db2.decode.LogRecordHeader;
import dev.cistern.reader.db2.decode.LogRecordParser;
import dev.cistern.reader.db2.position.Lri;
import dev.cistern.support.capture.PollTimer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The DDL that follows a place in the log. The catalogue shows only the present, so it describes that place only as far
 * as no such DDL has changed the table. Each stretch of the log is searched once.
 */
public final class DdlLookahead {
    private final ReadLogApi api;
    private final PollTimer pacer;
    private final Map<Integer, List<Db2Change>> found = new HashMap<>();
    private Lri searched = Lri.NONE;

    public DdlLookahead(ReadLogApi api, PollTimer pacer) {
        this.api = api;
        this.pacer = pacer;
    }

    /** Searches up to the log's present end. Call it after reading the catalogue, with places that only rise. */
    void searchFrom(Lri place) {
        found.values()
                .forEach(changes -> changes.removeIf(change -> change.lri().compareTo(place) < 0));
        found.values().removeIf(List::isEmpty);
        searched = searched.compareTo(place) < 0 ? place : searched;
        // A busy log's end keeps moving.
        Lri end = api.status().end();
        for (boolean atEnd = false; !atEnd && searched.compareTo(end) < 0; ) {
            pacer.check();
            ReadLogApi.Batch batch = api.read(searched);
            batch.entries().stream()
                    .filter(entry -> entry.header().kind() == LogRecordHeader.Kind.COMPONENT)
                    .forEach(this::note);
            searched = batch.next();
            atEnd = batch.atEnd();
        }
    }

    /** What is done from a place on to a table with any of these ids. */
    Set<Db2Change.Kind> from(Lri place, List<Integer> ids) {
        return ids.stream()
                .flatMap(id -> found.getOrDefault(id, List.of()).stream())
                .filter(change -> change.lri().compareTo(place) >= 0)
                .map(Db2Change::kind)
                .collect(Collectors.toSet());
    }

    private void note(Db2LogRecord entry) {
        for (Db2Change change : LogRecordParser.of(entry, table -> false)) {
            if (change.kind().defines()) {
                List<Db2Change> changes = found.computeIfAbsent(change.table(), table -> new ArrayList<>());
                int undone = changes.stream().map(Db2Change::kind).toList().lastIndexOf(change.kind());
                if (!entry.header().compensates()) {
                    changes.add(change);
                } else if (undone >= 0) {
                    changes.remove(undone);
                }
            }
        }
    }
}
