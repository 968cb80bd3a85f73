package dev.cistern.binlog.gtid;

import dev.cistern.binlog.event.Event;
import org.jspecify.annotations.Nullable;

/** The transactions up to some place in a history. Immutable; it prints as its server does. */
public sealed interface GtidPosition permits MySqlGtidSet, MariaDbGtidPosition {
    /**
     * Reads MySQL's or MariaDB's form.
     *
     * @throws IllegalArgumentException if it is neither
     */
    static GtidPosition parse(String text) {
        return text.isBlank() || text.contains(":") ? MySqlGtidSet.parse(text) : MariaDbGtidPosition.parse(text);
    }

    /** What the event near a file's start says came before the file; null if the event is of another type. */
    static @Nullable GtidPosition beforeFile(Event event) {
        return switch (event.type()) {
            case PREVIOUS_GTIDS -> MySqlGtidSet.read(event.body());
            case GTID_LIST -> event.isArtificial() ? null : MariaDbGtidPosition.read(event.body());
            default -> null;
        };
    }

    /** With one more transaction. One of the other kind of server starts a history of its own. */
    GtidPosition plus(Gtid gtid);

    /** With all that another of the same kind has. */
    GtidPosition union(GtidPosition other);

    boolean contains(Gtid gtid);

    boolean containsAll(GtidPosition other);

    boolean isEmpty();
}
