package dev.cistern.reader.mysql;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.binlog.schema.SchemaHistory;
import dev.cistern.reader.mysql.connection.BinlogSource;
import dev.cistern.reader.mysql.position.MySqlPosition;
import dev.cistern.reader.mysql.position.MySqlStartResolver;
import dev.cistern.reader.mysql.schema.SchemaFileLoader;
import dev.cistern.reader.mysql.snapshot.BinlogProgress;
import dev.cistern.reader.mysql.transaction.MySqlTransactionAssembler;
import org.jspecify.annotations.Nullable;

/** One attempt: checks the source, finds where to go on, and reads events until something fails. */
final class MySqlReader implements SourceReader {
    private final Source source;
    private final Capture capture;
    private final BinlogSource origin;
    private volatile @Nullable BinlogProgress trail;

    MySqlReader(Source source, Capture capture, BinlogSource origin) {
        this.source = source;
        this.capture = capture;
        this.origin = origin;
    }

    @Override
    public void run() {
        try (origin) {
            origin.open();
            SchemaHistory history = new SchemaHistory(capture.state(), origin.ignoresNameCase());
            MySqlPosition from = begin(new MySqlStartResolver(origin, capture.state(), history));
            source.settings()
                    .find(MySqlReaderProvider.SCHEMA_FILE)
                    .ifPresent(
                            file -> SchemaFileLoader.apply(file, origin.ignoresNameCase(), history, capture.state()));
            origin.checkFilter();
            boolean recordsStatements = source.settings().get(MySqlReaderProvider.RECORDS_STATEMENTS);
            BinlogProgress left = new BinlogProgress(from);
            trail = left;
            origin.follow(
                    from,
                    new MySqlTransactionAssembler(capture, origin, history, from, left, recordsStatements)::drain);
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

    private MySqlPosition begin(MySqlStartResolver beginning) {
        return capture.storedPosition()
                .map(MySqlPosition::decode)
                .map(stored -> capture.repositionTarget()
                        .map(target -> beginning.repositioned(stored, target))
                        .orElseGet(() -> origin.resume(stored)))
                .orElseGet(() -> beginning.ofNewStore(source.start()));
    }
}
