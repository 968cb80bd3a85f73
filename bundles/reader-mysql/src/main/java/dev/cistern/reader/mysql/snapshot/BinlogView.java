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
 * The transactions that were visible to queries at one moment.
 *
 * <p>MySQL sends a transaction to its replicas before it commits it in the storage engine, so being in the binlog does
 * not make a transaction visible. With GTIDs, the executed set says exactly what is visible. Without them, commits
 * happen in binlog order and the server counts those in progress, so only that many of the last transactions are in
 * doubt.
 *
 * @param end the end of the binlog at that moment; without GTIDs, no later transaction counts as visible
 * @param committing how many of the last transactions before {@code end} may not have been visible
 * @param executed the executed GTIDs; null if the view relies on coordinates alone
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

    /** Whether every transaction before the position was visible. */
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
