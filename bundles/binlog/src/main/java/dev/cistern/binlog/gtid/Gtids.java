package dev.cistern.binlog.gtid;

import dev.cistern.binlog.event.Event;
import org.jspecify.annotations.Nullable;

/** The transactions up to some place in a history. Immutable; it prints as its server does. */
public sealed interface Gtids permits GtidSet, DomainGtids {
    /**
     * Reads MySQL's or MariaDB's form.
     *
     * @throws IllegalArgumentException if it is neither
     */
    static Gtids parse(String text) {
        return text.isBlank() || text.contains(":") ? GtidSet.parse(text) : DomainGtids.parse(text);
    }

    /** What the event near a file's start says came before the file; null if the event is of another type. */
    static @Nullable Gtids beforeFile(Event event) {
        return switch (event.type()) {
            case PREVIOUS_GTIDS -> GtidSet.read(event.body());
            case GTID_LIST -> event.isArtificial() ? null : DomainGtids.read(event.body());
            default -> null;
        };
    }

    /** With one more transaction. One of the other kind of server starts a history of its own. */
    Gtids plus(Gtid gtid);

    /** With all that another of the same kind has. */
    Gtids union(Gtids other);

    boolean contains(Gtid gtid);

    boolean containsAll(Gtids other);

    boolean isEmpty();
}
