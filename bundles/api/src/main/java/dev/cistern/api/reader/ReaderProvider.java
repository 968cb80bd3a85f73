package dev.cistern.api.reader;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.api.settings.Setting;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.osgi.annotation.versioning.ConsumerType;

/** The whiteboard service of a reader bundle. */
@ConsumerType
public interface ReaderProvider {
    /** A short name, such as {@code mysql}. */
    String name();

    String description();

    /** The URL schemes that pick this reader, in lower case. */
    Set<String> schemes();

    /** What a URL for it looks like. */
    default String exampleUrl() {
        return Collections.min(schemes()) + "://";
    }

    /** The keys that this reader adds to a store's settings. */
    List<Setting<?>> settings();

    /**
     * Checks what can be checked without a connection, such as the URL's options and {@code start}.
     *
     * @throws CisternException of kind {@code INVALID}
     */
    void validate(Source source);

    /**
     * Tests every prerequisite of a source, and changes nothing. One that cannot be reached is a failed prerequisite.
     *
     * @param logId of the store that the source is tested for; empty if there is none yet
     */
    default Survey survey(Source source, Predicate<TableId> included, String logId) {
        return new Survey(
                List.of(Prerequisite.ok("Settings", "They are valid; this reader tests nothing more")), List.of());
    }

    /**
     * Checks a {@link Capture#repositionTarget()} as far as that needs no connection.
     *
     * @throws CisternException of kind {@code INVALID}
     */
    default void validateReposition(String target) {
        throw CisternException.invalid("The " + name() + " reader cannot be repositioned", "Create a new store");
    }

    /** Whether its readers of this source implement {@link SourceReader#openTables()}. */
    default boolean hasSnapshots(Source source) {
        return false;
    }

    /** A reader for one connection attempt. It must not connect before it is run. */
    SourceReader create(Source source, Capture capture);

    /**
     * Drops what a store that is being deleted made in its source.
     *
     * @throws CisternException that says how to do it by hand; of kind {@code CONFLICT} if someone else is using it, so that
     *     it must not be tried again
     */
    default void release(Source source, String logId) {}

    /** Asks the source for the figures of {@link Capture#report} that matter while no reader runs, such as the log that it retains. */
    default Map<String, Long> probe(Source source, String logId) {
        return Map.of();
    }
}
