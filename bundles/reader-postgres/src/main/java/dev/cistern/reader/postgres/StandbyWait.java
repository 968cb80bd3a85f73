package dev.cistern.reader.postgres;

import dev.cistern.api.reader.Capture;
import dev.cistern.reader.postgres.connection.ReplicationSlot;

/**
 * Reports a sender that waits for a standby. It still sends keepalives, so the stream looks idle. The capture thread polls it.
 */
final class StandbyWait {
    private static final long NOT_WAITING = -1;

    private final ReplicationSlot slot;
    private final Capture capture;
    private long waitingAtLsn = NOT_WAITING;

    StandbyWait(ReplicationSlot slot, Capture capture) {
        this.slot = slot;
        this.capture = capture;
    }

    /** A healthy sender also waits briefly, so a wait counts only if the stream has not moved since the previous poll. */
    void poll(long streamLsn) {
        boolean waits = slot.isWaitingForStandby();
        capture.reportHeldBack(
                waits && waitingAtLsn == streamLsn
                        ? "The server holds changes back until its standbys have them (synchronized_standby_slots is "
                                + slot.session().setting("synchronized_standby_slots")
                                + "). Start the standby, or remove its slot from that setting."
                        : null);
        waitingAtLsn = waits ? streamLsn : NOT_WAITING;
    }
}
