package dev.cistern.reader.mysql;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.binlog.schema.SchemaHistory;
import dev.cistern.reader.mysql.changes.EventInterpreter;
import dev.cistern.reader.mysql.origin.Origin;
import dev.cistern.reader.mysql.position.MySqlPosition;
import dev.cistern.reader.mysql.snapshot.Trail;
import org.jspecify.annotations.Nullable;

/** One attempt: checks the source, finds where to go on, and reads events until something fails. */
final class MySqlReader implements SourceReader {
    private final Source source;
    private final Capture capture;
    private final Origin origin;
    private volatile @Nullable Trail trail;

    MySqlReader(Source source, Capture capture, Origin origin) {
        this.source = source;
        this.capture = capture;
        this.origin = origin;
    }

    @Override
    public void run() {
        try (origin) {
            origin.open();
            SchemaHistory history = new SchemaHistory(capture.state(), origin.ignoresNameCase());
            MySqlPosition from = begin(new Beginning(origin, capture.state(), history));
            source.settings()
                    .find(MySqlReaderProvider.SCHEMA_FILE)
                    .ifPresent(
                            file -> GivenDefinitions.apply(file, origin.ignoresNameCase(), history, capture.state()));
            origin.checkFilter();
            boolean recordsStatements = source.settings().get(MySqlReaderProvider.RECORDS_STATEMENTS);
            Trail left = new Trail(from);
            trail = left;
            origin.follow(from, new EventInterpreter(capture, origin, history, from, left, recordsStatements)::drain);
        }
    }

    @Override
    public TableReader openTables() {
        return origin.tables(requireNonNull(trail));
    }

    @Override
    public void abort() {
        origin.close();
    }

    private MySqlPosition begin(Beginning beginning) {
        return capture.storedPosition()
                .map(MySqlPosition::decode)
                .map(stored -> capture.repositionTarget()
                        .map(target -> beginning.repositioned(stored, target))
                        .orElseGet(() -> origin.resume(stored)))
                .orElseGet(() -> beginning.ofNewStore(source.start()));
    }
}
