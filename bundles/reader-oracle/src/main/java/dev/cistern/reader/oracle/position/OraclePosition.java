package dev.cistern.reader.oracle.position;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.support.capture.Messages;
import dev.cistern.support.capture.PositionFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * A store's position in the redo: where mining resumes, and which commits it then discards. LogMiner always reads a
 * file from its start, so mining resumes at the start of a log.
 *
 * @param identity the database incarnation that the position belongs to
 * @param sequences by redo thread, the log that holds the first change of the oldest open transaction
 * @param fromScn no open transaction has a change below this SCN
 * @param scn the SCN of the newest commit that has been read, or else the SCN at which the store started
 * @param startScn commits up to this SCN precede the store's start
 * @param marks by redo thread, how far commits have been read
 */
public record OraclePosition(
        String identity,
        Map<Integer, Long> sequences,
        long fromScn,
        long scn,
        long startScn,
        Map<Integer, CommitMark> marks)
        implements Position {
    /**
     * The highest redo address and the highest SCN among a redo thread's commits. They may belong to different commits,
     * since SCNs need not rise in log order.
     */
    record CommitMark(long sequence, long address, long scn) {
        boolean isAtOrAfter(RedoRow commit) {
            return commit.sequence() < sequence || (commit.sequence() == sequence && commit.address() <= address);
        }
    }

    private static final PositionFormat FORMAT = new PositionFormat(1, "oracle", "Oracle");

    public static OraclePosition decode(Position stored) {
        ByteReader in = FORMAT.reader(stored);
        return new OraclePosition(
                in.string(),
                readByThread(in, in::varLong),
                in.varLong(),
                in.varLong(),
                in.varLong(),
                readByThread(in, () -> new CommitMark(in.varLong(), in.varLong(), in.varLong())));
    }

    @Override
    public byte[] encode() {
        ByteWriter out = FORMAT.writer().putString(identity).putVarLong(sequences.size());
        sequences.forEach((thread, sequence) -> out.putVarLong(thread).putVarLong(sequence));
        out.putVarLong(fromScn).putVarLong(scn).putVarLong(startScn).putVarLong(marks.size());
        marks.forEach((thread, mark) -> out.putVarLong(thread)
                .putVarLong(mark.sequence())
                .putVarLong(mark.address())
                .putVarLong(mark.scn()));
        return out.toByteArray();
    }

    @Override
    public String text() {
        return Math.min(fromScn, scn) + ":" + scn;
    }

    /** Whether a commit precedes the store's start, or was read before this position was stored. */
    public boolean covers(RedoRow commit) {
        CommitMark mark = marks.get(commit.thread());
        return commit.scn() <= startScn || (mark != null && mark.isAtOrAfter(commit) && commit.scn() <= mark.scn());
    }

    public OraclePosition after(RedoRow commit) {
        CommitMark previous = marks.getOrDefault(commit.thread(), new CommitMark(0, 0, 0));
        long highest = Math.max(previous.scn(), commit.scn());
        Map<Integer, CommitMark> moved = new TreeMap<>(marks);
        moved.put(
                commit.thread(),
                previous.isAtOrAfter(commit)
                        ? new CommitMark(previous.sequence(), previous.address(), highest)
                        : new CommitMark(commit.sequence(), commit.address(), highest));
        return new OraclePosition(identity, sequences, fromScn, Math.max(scn, commit.scn()), startScn, moved);
    }

    public OraclePosition resumingAt(Map<Integer, Long> logs, long firstScn) {
        return new OraclePosition(identity, logs, firstScn, scn, startScn, marks);
    }

    public void requireSameDatabase(OracleServerInfo serverInfo) {
        if (!identity.equals(serverInfo.identity())) {
            throw CisternException.fatal(
                    "The url leads to " + serverInfo.identity() + ", but the store's position belongs to " + identity,
                    "Point url at the store's own database. After RESETLOGS or a failover, " + Messages.SKIP_AHEAD);
        }
    }

    /** A pluggable database that is flashed back or recovered keeps its container's redo, which then has changes that were undone. */
    public void requireNoResetSince(OracleServerInfo serverInfo) {
        if (serverInfo.pluggableResetScn() > scn) {
            throw CisternException.fatal(
                    serverInfo.name() + " was opened with RESETLOGS at SCN " + serverInfo.pluggableResetScn()
                            + ", so the store may have changes that it no longer has",
                    "After a flashback or a recovery, " + Messages.SKIP_AHEAD);
        }
    }

    private static <T> Map<Integer, T> readByThread(ByteReader in, Supplier<T> value) {
        Map<Integer, T> values = new TreeMap<>();
        for (int left = in.varInt(); left > 0; left--) {
            values.put(in.varInt(), value.get());
        }
        return values;
    }
}
