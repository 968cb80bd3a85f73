package dev.cistern.connect;

import dev.cistern.client.KeptRows;
import dev.cistern.client.Message;
import dev.cistern.client.MessageSubscription;
import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.connect.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a store's changes from a position on. The kept rows come at their place in the log, as a snapshot would, so no
 * row follows a newer change of itself. One thread uses it.
 */
final class ChangeReader implements AutoCloseable {
    /**
     * One step through the store.
     *
     * @param change null if only the position has moved
     * @param isBoundary whether a Kafka transaction may end here
     */
    record Step(@Nullable Change change, SourcePosition after, boolean isBoundary) {}

    private final StoreSession session;
    private final LineParser parser;
    private SourcePosition position;
    private @Nullable MessageSubscription log;
    private @Nullable KeptRows rows;
    private boolean hasTriedPastRows;

    ChangeReader(StoreSession session, LineParser parser, SourcePosition start) {
        this.session = session;
        this.parser = parser;
        position = start;
    }

    /** Returns empty if nothing arrives within the timeout. After a failure, close the reader; the next call reconnects. */
    Optional<Step> next(Duration timeout) throws InterruptedException {
        if (position.needsRows() && rows == null) {
            // Past rows repeat no change that follows them. They can be slow to begin, so they get one try.
            Optional<KeptRows> past = hasTriedPastRows ? Optional.empty() : session.openPastRows(position);
            hasTriedPastRows = true;
            rows = past.isPresent() ? past.get() : session.openCurrentRows(position.logId());
            if (rows.nextOffset() < position.offset()) {
                throw new RetriableException("The store's kept rows are behind the connector.");
            }
        }
        Optional<Step> step =
                rows != null && position.offset() >= rows.nextOffset() ? Optional.of(readRow(rows)) : readLog(timeout);
        step.ifPresent(taken -> position = taken.after);
        return step;
    }

    @Override
    public void close() {
        Optional.ofNullable(log).ifPresent(MessageSubscription::close);
        Optional.ofNullable(rows).ifPresent(KeptRows::close);
        log = null;
        rows = null;
    }

    private Step readRow(KeptRows open) throws InterruptedException {
        Optional<Message> row = open.next();
        if (row.isPresent()) {
            return new Step(parser.parse(row.get()).orElseThrow(), position, true);
        }
        close();
        return new Step(null, new SourcePosition(position.logId(), position.offset(), 0, false), true);
    }

    private Optional<Step> readLog(Duration timeout) throws InterruptedException {
        if (log == null) {
            log = session.openLog(position);
        }
        Message line = log.poll(timeout).orElse(null);
        if (rows != null && log.position() >= rows.nextOffset()) {
            return Optional.of(new Step(null, position.at(rows.nextOffset(), 0), true));
        }
        if (line == null) {
            // Heartbeats move the position past the tables that the connector leaves out.
            return log.position() > position.offset()
                    ? Optional.of(new Step(null, position.at(log.position(), 0), false))
                    : Optional.empty();
        }
        // A line that was delivered before is parsed too, since it may define a schema.
        Change change = parser.parse(line).orElse(null);
        if (change == null) {
            return Optional.of(new Step(null, position.at(line.offset() + 1, 0), true));
        }
        boolean isRepeated = line.offset() == position.offset() && line.index() < position.skip();
        return Optional.of(
                isRepeated
                        ? new Step(null, position, false)
                        : new Step(change, position.at(line.offset(), line.index() + 1), false));
    }
}
