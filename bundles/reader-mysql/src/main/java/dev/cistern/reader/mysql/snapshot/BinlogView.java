package dev.cistern.reader.mysql.snapshot;

import dev.cistern.api.model.Position;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.snapshot.View;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.reader.mysql.position.MySqlPosition;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a server showed at one moment. It sends a transaction to its replicas before it commits it, so the binlog's end does not
 * tell. The executed GTIDs do; without them, commits follow the binlog's order, and the server counts those under way.
 *
 * @param end no transaction after it counts as shown
 * @param committing how many of the last ones before it may not have been shown
 * @param executed null if the server's transactions have no GTIDs
 */
record BinlogView(
        BinlogProgress progress,
        BinlogOffset end,
        long committing,
        @Nullable GtidPosition executed) implements View {
    @Override
    public boolean shows(TransactionInfo transaction, Position after) {
        return shows((MySqlPosition) after);
    }

    /** Whether it shows all that comes before a position. */
    boolean shows(MySqlPosition position) {
        GtidPosition gtids = position.gtids();
        if (executed != null && gtids != null) {
            return executed.containsAll(gtids);
        }
        Optional<BinlogOffset> visibleUpTo = committing == 0 ? Optional.of(end) : progress.stepBack(end, committing);
        return visibleUpTo
                .filter(limit -> position.coordinates().compareTo(limit) <= 0)
                .isPresent();
    }
}
