package dev.cistern.api.storage;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Predicate;
import org.osgi.annotation.versioning.ProviderType;

/**
 * An open log. It exposes only complete transactions that are synced to disk. Offsets are consecutive, except before a
 * {@code gap} that a {@linkplain LogStorage#repair repair} has stored. Thread-safe.
 */
@ProviderType
public interface ChangeLog extends AutoCloseable {
    /** The key of the state that is set when a backup is first opened. The writer removes it once it has acted on it. */
    String RESTORED_KEY = "restored";

    /** Returns the log's id, which no other log shares. */
    String id();

    /** Returns the log's current offsets, size and warnings. */
    LogStatus status();

    /** Returns the durable source position; empty until a reader has started. */
    Optional<Position> position();

    /** Replaces the options, with effect from the next commit or retention run. */
    void configure(LogOptions options);

    /** Opens the log's writer. Any previous writer must have been closed. */
    LogWriter openWriter(LogWriter.Listener listener);

    /**
     * Returns a cursor that starts at an offset.
     *
     * @throws OffsetOutOfRangeException if retention has removed the offset, or it is past the end
     */
    LogCursor cursorAt(long offset);

    /** Returns whether {@link #cursorAt} accepts an offset. A replica may still hold records before its first offset. */
    boolean holds(long offset);

    /**
     * Returns the offset of the first retained transaction that committed at or after a time, or else the log's end.
     */
    long offsetAt(Instant time);

    /**
     * Returns a cursor over the matching records from offset {@code from} up to, and not including, {@code to}. It skips
     * what the index rules out. Its {@link LogCursor#nextOffset} is the bound that a later search needs in order to go on:
     * {@code from} for the oldest first, and {@code to} for the newest first.
     */
    LogCursor search(RecordFilter filter, long from, long to, Order order);

    /**
     * Returns the definitions that the retained records of some tables have, oldest first. Each is reduced to its key's
     * columns. It may also return definitions that no retained record has.
     */
    List<TableDefinition> keyDefinitions(Predicate<TableId> tables);

    /** Returns the transactions with the most row changes, largest first, between two offsets that split none. */
    List<TransactionSummary> largestTransactions(long from, long to);

    /**
     * Returns the stored entries of the writer's state whose keys start with a prefix. The entries may be one commit
     * ahead of the visible records.
     */
    SortedMap<String, byte[]> stateWithPrefix(String prefix);

    /** Like {@link #stateWithPrefix}, but exactly as of the visible records. It may wait for a commit. */
    StateAtEnd stateAtEnd(String prefix);

    /** Returns a number that changes whenever another member may have taken over. Offsets that a writer here had not made durable by then can get other records. */
    long leaderChanges();

    /**
     * Reads every visible record back from the files, and checks it. The log stays in use meanwhile.
     *
     * @throws CisternException that names the first damaged file
     */
    VerificationResult verify();

    /**
     * Copies the log and its consumers' offsets as they are now, while capture continues. When the copy is first opened, it skips the
     * offsets that this log may have used since, stores a gap, and sets {@link #RESTORED_KEY}.
     *
     * @param target an existing folder without a log
     * @param previous an earlier copy, whose files are shared where they still apply; it need not exist
     * @return the number of bytes that were written
     */
    long backUp(Path target, Path previous);

    /** Returns the next offset that each known consumer will read, by consumer id. */
    SortedMap<String, Long> consumerOffsets();

    /**
     * Stores a consumer's offset durably. Retention by time keeps the records from that offset on.
     *
     * @throws OffsetOutOfRangeException if retention has removed the offset, or it is past the end
     */
    void putConsumerOffset(String id, long offset);

    /**
     * Makes retention by time keep the records from an offset on, as it does for a consumer, until the next call or until
     * the log is closed. {@link Long#MAX_VALUE} keeps none.
     */
    void retainFrom(long offset);

    /** Removes a consumer, and returns whether it was known. */
    boolean removeConsumer(String id);

    /** Closes the writer and the files. Open cursors fail when they next need the log. */
    @Override
    void close();
}
