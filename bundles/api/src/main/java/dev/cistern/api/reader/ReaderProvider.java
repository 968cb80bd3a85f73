package dev.cistern.api.reader;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TableId;
import dev.cistern.api.settings.Setting;
import dev.cistern.api.undo.UndoDialect;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The entry point of a reader bundle, registered as an OSGi whiteboard service. One instance serves all stores, and any
 * thread may call any method at any time, so an implementation must be thread-safe.
 */
@ConsumerType
public interface ReaderProvider {
    /** Returns a short name, such as {@code mysql}. */
    String name();

    /** Returns one line that describes the reader in listings. */
    String description();

    /** Returns the URL schemes that select this reader, in lower case. */
    Set<String> schemes();

    /** Returns an example of the {@code url} setting, for forms and help texts. */
    default String exampleUrl() {
        return Collections.min(schemes()) + "://";
    }

    /** Returns the settings that this reader adds to those that every store has. */
    List<Setting<?>> settings();

    /**
     * Checks the settings that can be checked without connecting, such as the URL's options and {@code start}. The
     * runtime calls it whenever it reads a store's settings, before it uses them.
     *
     * @throws CisternException of kind {@code INVALID} if a setting is wrong
     */
    void validate(Source source);

    /**
     * Connects to a source and tests every prerequisite, without changing anything. This serves {@code cdc:check}, and
     * may run while a reader is capturing the same source. Report an unreachable source as a failed prerequisite.
     *
     * @param included tells whether the store's filter includes a table
     * @param logId the log id of the store for which the source is tested; empty if the store does not exist yet
     */
    default Survey survey(Source source, Predicate<TableId> included, String logId) {
        return new Survey(
                List.of(Prerequisite.ok("Settings", "They are valid; this reader tests nothing more")), List.of());
    }

    /**
     * Checks a {@link Capture#repositionTarget()} without connecting, before the runtime passes it to a reader. The
     * default rejects every target.
     *
     * @throws CisternException of kind {@code INVALID} if the target is malformed or repositioning is not supported
     */
    default void validateReposition(String target) {
        throw CisternException.invalid("The " + name() + " reader cannot be repositioned", "Create a new store");
    }

    /** Returns whether this source's URL may name several hosts, in which case {@link #primaryRank} chooses among them. */
    default boolean acceptsSeveralHosts(Source source) {
        return false;
    }

    /**
     * Connects to the first host of a source, and tells whether it is the primary. The runtime uses the host with the highest
     * rank, and asks again every few seconds.
     *
     * @return 0 if the server is not a primary. A primary must rank above a former one that is still running.
     */
    default long primaryRank(Source source) {
        return 1;
    }

    /** Returns whether the readers for this source implement {@link SourceReader#openTables()}. */
    default boolean hasSnapshots(Source source) {
        return false;
    }

    /**
     * Creates the reader for one connection attempt, on the capture thread. The reader must not connect before
     * {@link SourceReader#run()} is called.
     */
    SourceReader create(Source source, Capture capture);

    /**
     * Connects to a source, in order to print SQL that undoes some of its changes. The default refuses.
     *
     * @throws CisternException of kind {@code CONFLICT} if the source has no undo
     */
    default UndoDialect openUndo(Source source) {
        throw CisternException.conflict(
                "The " + name() + " reader has no undo; only MySQL, MariaDB and PostgreSQL servers do",
                "Search for the records, and restore their before images yourself");
    }

    /**
     * Connects to a source, and tests whether it still has every change after a store's position. This serves {@code
     * cdc:check}. The default does not know, and returns empty.
     */
    default Optional<Prerequisite> checkPosition(Source source, String logId, Position stored) {
        return Optional.empty();
    }

    /**
     * Drops the objects that a store created in a source, such as a replication slot. The runtime calls it after the
     * store is deleted and its reader has ended. A failed call is retried, so the method must tolerate objects that are
     * already gone.
     *
     * @throws CisternException whose remedy says how to drop the objects manually; of kind {@code CONFLICT} if someone
     *     else is using them, in which case the call is not retried
     */
    default void release(Source source, String logId) {}

    /**
     * Connects to the source and returns those metrics of {@link Capture#report} that also matter while no reader is
     * reporting them, such as the amount of log that the source retains for the store. The runtime calls it
     * periodically, and not on the capture thread.
     */
    default Map<String, Long> probe(Source source, String logId) {
        return Map.of();
    }
}
