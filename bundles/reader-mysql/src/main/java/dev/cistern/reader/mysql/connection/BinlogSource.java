package dev.cistern.reader.mysql.connection;

import dev.cistern.api.snapshot.TableReader;
import dev.cistern.binlog.cursor.Binlog;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventSource;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.binlog.schema.LiveCatalogue;
import dev.cistern.binlog.schema.SchemaBaseline;
import dev.cistern.reader.mysql.position.MySqlPosition;
import dev.cistern.reader.mysql.position.PositionLocator;
import dev.cistern.reader.mysql.snapshot.BinlogProgress;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/** A binlog that a store follows. One thread uses it; any may close it. */
public interface BinlogSource extends Binlog, LiveCatalogue, AutoCloseable {
    /** How a store gets past what it cannot read. */
    String REPOSITION_REMEDY = "go on after a gap with cdc:reposition";

    /** Connects, and refuses a source that cannot be captured. It comes before all else. */
    void open();

    /** Has the filter's patterns judged, if there is a server to list the tables. */
    default void checkFilter() {}

    /** The server's {@code lower_case_table_names}. */
    boolean ignoresNameCase();

    /** Whether it is OceanBase's binlog service, whose log is converted from another. */
    default boolean isOceanBase() {
        return false;
    }

    /** The GTIDs that are in none of its files. */
    GtidPosition purged();

    PositionLocator locator();

    /** Where a store begins that does not say. */
    MySqlPosition defaultStart();

    MySqlPosition now();

    MySqlPosition at(Instant time);

    /** Refuses a set unless all that follows it is here. */
    MySqlPosition after(GtidPosition processed);

    /** A stored position as it applies here. Refuses it unless this log has the same history, and all that follows. */
    MySqlPosition resume(MySqlPosition stored);

    /** The events from a position to the present end. */
    EventSource readToEnd(MySqlPosition from);

    /** Today's definitions of all tables, if there is a server to ask. */
    Optional<SchemaBaseline> catalogue();

    /** Lets a reader drain a cursor, again whenever it has more. It ends only by failing. */
    void follow(MySqlPosition from, Consumer<BinlogCursor> reader);

    /** A new connection to the source's tables, for a reader that leaves this trail. */
    default TableReader openTableReader(BinlogProgress progress) {
        throw new UnsupportedOperationException("Only a server has tables");
    }

    /** Reports DDL on a captured table, which may have outdated the warnings about the source. */
    default void schemaChanged() {}

    /** Updates the warnings about the source if they are outdated. Called after transactions and at heartbeats. */
    default void refreshWarnings() {}

    @Override
    void close();
}
