package dev.cistern.reader.oceanbase.transaction;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.reader.oceanbase.decode.LogMessage;
import dev.cistern.reader.oceanbase.decode.ParallelDecoder;
import dev.cistern.reader.oceanbase.position.OceanBasePosition;
import dev.cistern.reader.oceanbase.position.StoredTransactionIds;
import dev.cistern.reader.oceanbase.schema.OceanBaseDdl;
import dev.cistern.support.snapshot.CaptureProgress;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Assembles the messages of one connection into transactions, stores each transaction exactly once, and advances the
 * store's position between transactions. Only the capture thread uses an instance.
 */
public final class OceanBaseTransactionAssembler {
    /** The store counts as caught up while the latest heartbeat is at most this old. */
    private static final long CAUGHT_UP_LAG_MICROS = TimeUnit.SECONDS.toMicros(10);

    private final Capture capture;
    private final StoredTransactionIds storedIds;
    private final OceanBaseDdl ddl;
    private final CaptureProgress progress;
    private final long subscribedFromMicros;
    private OceanBasePosition position;
    /** The latest time before which, according to a heartbeat, the proxy has sent every transaction. */
    private long heartbeatMicros;

    private boolean started;

    /** The open transaction; null between transactions. */
    private @Nullable TransactionInfo open;

    /** The buffer of the open transaction; null if that transaction is a duplicate, whose rows are dropped. */
    private @Nullable Transaction changes;

    private boolean hasChanges;

    /** A position of 0 means now. The first message replaces it with a time from the source's own clock. */
    public OceanBaseTransactionAssembler(
            Capture capture, OceanBasePosition from, boolean oracleMode, CaptureProgress progress) {
        this.progress = progress;
        this.capture = capture;
        position = from;
        subscribedFromMicros = from.micros();
        storedIds = new StoredTransactionIds(capture.state());
        ddl = new OceanBaseDdl(capture, oracleMode);
    }

    public void accept(ParallelDecoder.Decoded decoded) {
        LogMessage message = decoded.message();
        if (!started) {
            start(message);
        }
        switch (message.type()) {
            case LogMessage.HEARTBEAT -> {
                // The proxy sends heartbeats from a separate thread, so one can arrive inside a transaction that it
                // already counts as sent. The position then advances only after that transaction's commit.
                heartbeatMicros =
                        Math.max(heartbeatMicros, Math.min(message.commitMicros(), message.checkpointMicros()));
                if (open == null) {
                    advance();
                }
            }
            case LogMessage.BEGIN -> begin(message);
            case LogMessage.COMMIT -> commit();
            case LogMessage.DDL -> {
                begin(message);
                if (changes != null) {
                    ddl.apply(message, (data, offset, length) -> add(new ByteWriter(length).put(data, offset, length)));
                }
                commit();
            }
            case LogMessage.INSERT, LogMessage.UPDATE, LogMessage.DELETE, LogMessage.PUT -> {
                requireOpen("a row");
                if (changes != null) {
                    decoded.records().forEach(this::add);
                    decoded.table().ifPresent(ddl::recordTableWithRows);
                }
            }
            default ->
                throw CisternException.fatal(
                        "The log holds a message of the unexpected type " + message.type() + " after "
                                + position.text(),
                        "Report this with OceanBase's version. To continue after a gap, use cdc:reposition");
        }
    }

    /** Reports the start. The handshake does not show that the proxy has found the log; only a first message does. */
    private void start(LogMessage first) {
        if (position.micros() == 0) {
            long checkpointMicros = first.checkpointMicros();
            position = new OceanBasePosition(
                    position.tenant(),
                    checkpointMicros > 0 ? Math.min(checkpointMicros, first.commitMicros()) : first.commitMicros());
        }
        capture.started(position);
        started = true;
    }

    private void begin(LogMessage message) {
        if (open != null) {
            throw lostMessage("the start of a transaction inside another");
        }
        if (message.id().isEmpty()) {
            throw CisternException.fatal(
                    "A transaction has no id, so a duplicate of it could not be detected",
                    "Use versions of OceanBase and oblogproxy that send transaction ids");
        }
        open = new TransactionInfo(message.id(), message.commitMicros(), Fields.NONE);
        hasChanges = false;
        boolean duplicate = message.commitMicros() < subscribedFromMicros || storedIds.contains(message.id());
        changes = duplicate ? null : capture.transactions().begin(message.id(), position);
    }

    private void add(ByteWriter record) {
        requireNonNull(changes).add(record);
        hasChanges = true;
    }

    private void commit() {
        TransactionInfo info = requireOpen("a commit");
        if (changes != null && hasChanges) {
            storedIds.add(info.id(), info.timeMicros());
            String commitTime = new OceanBasePosition(position.tenant(), info.timeMicros()).text();
            capture.commit(new Commit(info, commitTime, changes.commit()), position);
        } else if (changes != null) {
            changes.rollback();
        }
        open = null;
        changes = null;
        advance();
    }

    private void advance() {
        if (heartbeatMicros > position.micros()) {
            position = new OceanBasePosition(position.tenant(), heartbeatMicros);
            storedIds.removeBefore(heartbeatMicros);
            capture.advance(position);
            progress.advanceTo(heartbeatMicros);
            if (System.currentTimeMillis() * 1000 - heartbeatMicros < CAUGHT_UP_LAG_MICROS) {
                capture.caughtUp();
            }
        }
    }

    private TransactionInfo requireOpen(String received) {
        if (open == null) {
            throw lostMessage(received + " outside a transaction");
        }
        return open;
    }

    /** The proxy can leave a message out when a packet overflows. */
    private static CisternException lostMessage(String received) {
        return CisternException.retry(
                "The proxy sent " + received + ", so it has left a message out",
                "Cistern reads again from its position; if this persists, lower the proxy's read_wait_num");
    }
}
