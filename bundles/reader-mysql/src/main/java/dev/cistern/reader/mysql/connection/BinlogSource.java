package dev.cistern.reader.mysql.connection;

import dev.cistern.api.snapshot.TableReader;
import dev.cistern.binlog.cursor.Binlog;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventSource;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.binlog.gtid.MySqlGtidSet;
import dev.cistern.binlog.schema.LiveCatalogue;
import dev.cistern.binlog.schema.SchemaBaseline;
import dev.cistern.reader.mysql.cascade.CascadeTracker;
import dev.cistern.reader.mysql.partition.PartitionCatalogue;
import dev.cistern.reader.mysql.position.MySqlPosition;
import dev.cistern.reader.mysql.position.PositionLocator;
import dev.cistern.reader.mysql.snapshot.BinlogProgress;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The binlog that a store reads: that of a server, or a folder of files. Only the capture thread uses it, except that
 * the snapshot thread calls {@link #openTableReader} and any thread may call {@link #close}.
 */
public interface BinlogSource extends Binlog, LiveCatalogue, AutoCloseable {
    /** The end of a remedy, which tells the user how to skip what the store cannot read. */
    String REPOSITION_REMEDY = "continue after a gap with cdc:reposition";

    /** Connects, and fails if the source cannot be captured. Call it before any other method. */
    void open();

    /** Checks the filter's patterns against the source's tables, if there is a server to list them. */
    default void checkFilter() {}

    /** Whether table names are case-insensitive, according to {@code lower_case_table_names}. */
    boolean ignoresNameCase();

    /** Whether the source is OceanBase's binlog service, which converts OceanBase's own log into a binlog. */
    default boolean isOceanBase() {
        return false;
    }

    /** The GTIDs that the source has executed and that none of its binlog files holds. */
    default GtidPosition purged() {
        return MySqlGtidSet.EMPTY;
    }

    PositionLocator locator();

    /** The position at which a store without a {@code start} setting begins. */
    MySqlPosition defaultStart();

    /** The current end of the binlog. */
    MySqlPosition now();

    /** The position before the first transaction that committed at or after the given time. */
    MySqlPosition at(Instant time);

    /** The position after a set of processed GTIDs. Fails unless the source has every later transaction. */
    MySqlPosition after(GtidPosition processed);

    /**
     * Translates a stored position to this source, which may be another server after a failover. Fails unless the
     * source shares the store's history and still has every later transaction.
     */
    MySqlPosition resume(MySqlPosition stored);

    /** Reads the events from a position to the current end of the binlog, without waiting for more. */
    EventSource readToEnd(MySqlPosition from);

    /** The current definitions of the tables; empty if there is no server to query. */
    default Optional<SchemaBaseline> catalogue() {
        return Optional.empty();
    }

    /**
     * Passes a cursor to {@code reader}, and does so again whenever more events are available. This method never
     * returns normally: it throws on a failure, or when the source is closed.
     */
    void follow(MySqlPosition from, Consumer<BinlogCursor> reader);

    /** Opens a separate connection for snapshots, which compare what they read with the reader's progress. */
    default TableReader openTableReader(BinlogProgress progress) {
        throw new UnsupportedOperationException("Only a server has tables");
    }

    /** The server that knows the foreign keys and collations; empty for files. */
    default Optional<CascadeTracker.Server> cascadeServer() {
        return Optional.empty();
    }

    /** The server that knows the bounds of partitions; empty for files. */
    default Optional<PartitionCatalogue> partitionCatalogue() {
        return Optional.empty();
    }

    @Override
    void close();
}
