package dev.cistern.reader.mysql;

import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.binlog.schema.SchemaHistory;
import dev.cistern.reader.mysql.changes.EventInterpreter;
import dev.cistern.reader.mysql.origin.Origin;
import dev.cistern.reader.mysql.position.MySqlPosition;

/** One attempt: checks the source, finds where to go on, and reads events until something fails. */
final class MySqlReader implements SourceReader {
    private final Source source;
    private final Capture capture;
    private final Origin origin;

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
            boolean recordsStatements = source.settings().get(MySqlReaderProvider.RECORDS_STATEMENTS);
            origin.follow(from, new EventInterpreter(capture, origin, history, from, recordsStatements)::drain);
        }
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
