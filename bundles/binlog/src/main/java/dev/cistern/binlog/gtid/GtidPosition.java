package dev.cistern.binlog.gtid;

import dev.cistern.binlog.event.Event;
import org.jspecify.annotations.Nullable;

/**
 * A position in a replication history, expressed as the transactions executed so far. Immutable. {@code toString}
 * returns the server's own text format.
 */
public sealed interface GtidPosition permits MySqlGtidSet, MariaDbGtidPosition {
    /**
     * Parses MySQL's or MariaDB's text format.
     *
     * @throws IllegalArgumentException if the text is in neither format
     */
    static GtidPosition parse(String text) {
        return text.isBlank() || text.contains(":") ? MySqlGtidSet.parse(text) : MariaDbGtidPosition.parse(text);
    }

    /**
     * Returns the GTIDs that precede a file, from the event near its start that lists them, or null for any other
     * event.
     */
    static @Nullable GtidPosition previousGtidsOf(Event event) {
        return switch (event.type()) {
            case PREVIOUS_GTIDS -> MySqlGtidSet.read(event.body());
            case GTID_LIST -> event.isArtificial() ? null : MariaDbGtidPosition.read(event.body());
            default -> null;
        };
    }

    /**
     * Returns this position with one more transaction. A GTID of the other flavour (MySQL or MariaDB) starts a new
     * position that contains only that GTID.
     */
    GtidPosition plus(Gtid gtid);

    /** Returns this position with all the transactions of another position of the same flavour. */
    GtidPosition union(GtidPosition other);

    boolean contains(Gtid gtid);

    boolean containsAll(GtidPosition other);

    boolean isEmpty();

    /** Returns the number of transactions. */
    long count();
}
