package dev.cistern.support.snapshot;

import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.snapshot.TableReader;
import dev.cistern.api.snapshot.TableScan;
import dev.cistern.common.jdbc.JdbcSession;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A table reader with one session, which it opens on first use. A subclass writes its source's SQL, and says what a read has seen. */
public abstract class JdbcTableReader implements TableReader {
    private final Supplier<JdbcSession> opener;
    private final Runnable closer;
    private @Nullable JdbcSession session;

    /** Any thread may run {@code closer}, which must abort the session. */
    protected JdbcTableReader(Supplier<JdbcSession> opener, Runnable closer) {
        this.opener = opener;
        this.closer = closer;
    }

    @Override
    public final void close() {
        closer.run();
    }

    protected final JdbcSession session() {
        if (session == null) {
            session = opener.get();
        }
        return session;
    }

    /** Returns a scan of a definition, with one entry of {@code columns} for each of its columns, and one of {@code key} for each of its key's. */
    protected final TableScan scanOf(TableDefinition definition, List<ScannedColumn> columns, List<ScannedKey> key) {
        return new KeyRangeScan(this, definition, columns, key);
    }

    /**
     * Writes a query that is run at once.
     *
     * @param clauses the WHERE and ORDER BY clauses, if any, with a leading space
     */
    protected abstract String query(String columns, TableId table, String clauses, OptionalInt limit);

    /** See {@link TableScan#barrier}. By default, a read sees every change that capture has passed or will never receive. */
    protected Supplier<Optional<String>> barrier() {
        return Optional::empty;
    }
}
