package dev.cistern.api.storage;

import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/**
 * One member's copy of a replicated log. Its {@link #log} hands every change to a {@link Replicator}, and changes only through
 * {@link #apply} and {@link #install}. One thread at a time may call the methods that change it.
 */
@ProviderType
public interface LogReplica {
    ChangeLog log();

    /** Returns the index of the last change whose records are durable here, or -1 while the replica has no history. */
    long appliedIndex();

    /** Makes what the log holds now the start of a new history, at index 0. */
    void startHistory();

    /** Applies a change. After a restart, changes may be applied again in their order. */
    void apply(long index, byte[] change);

    /** Discards the previous leader's unfinished transaction. Call it before the first change of each leader. */
    void changeLeader();

    /** Returns whether a part of a transaction has been applied, which a crash would lose. */
    boolean hasUnfinishedTransaction();

    /** Makes the applied consumer offsets durable. */
    void flush();

    /** Returns whether a read has found a damaged file. */
    boolean isDamaged();

    /** Returns whether the disk has room for capture. */
    boolean hasFreeSpace();

    /** Writes into an empty folder what a replica lacks whose log ends at an offset. */
    void export(long from, Path target);

    /** Extends the log by another replica's {@link #export}, whose files it takes. */
    void install(Path exported);
}
