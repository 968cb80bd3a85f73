package dev.cistern.reader.oracle.position;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.support.capture.PositionFormat;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * Where to read again, and which commits to drop on the way. LogMiner reads a file from its start whatever it is asked,
 * so reading resumes at the start of a log.
 *
 * @param sequences by thread, the log that holds the first change of the oldest open transaction
 * @param fromScn no open transaction has a change below it
 * @param scn of the newest commit that has been read, or at which the store began
 * @param floor commits up to this SCN precede the store's start
 * @param marks by thread, how far commits have been read
 */
public record OraclePosition(
        String identity, Map<Integer, Long> sequences, long fromScn, long scn, long floor, Map<Integer, Mark> marks)
        implements Position {
    /** The highest place and the highest SCN of a thread's commits. Neither need rise in step with the other. */
    record Mark(long sequence, long address, long scn) {
        boolean isPast(RedoRow commit) {
            return commit.sequence() < sequence || (commit.sequence() == sequence && commit.address() <= address);
        }
    }

    private static final PositionFormat FORMAT = new PositionFormat(1, "oracle", "Oracle");

    public static OraclePosition decode(Position stored) {
        ByteReader in = FORMAT.reader(stored);
        return new OraclePosition(
                in.string(),
                byThread(in, in::varLong),
                in.varLong(),
                in.varLong(),
                in.varLong(),
                byThread(in, () -> new Mark(in.varLong(), in.varLong(), in.varLong())));
    }

    @Override
    public byte[] encode() {
        ByteWriter out = FORMAT.writer().putString(identity).putVarLong(sequences.size());
        sequences.forEach((thread, sequence) -> out.putVarLong(thread).putVarLong(sequence));
        out.putVarLong(fromScn).putVarLong(scn).putVarLong(floor).putVarLong(marks.size());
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
        Mark mark = marks.get(commit.thread());
        return commit.scn() <= floor || (mark != null && mark.isPast(commit) && commit.scn() <= mark.scn());
    }

    public OraclePosition after(RedoRow commit) {
        Mark former = marks.getOrDefault(commit.thread(), new Mark(0, 0, 0));
        long highest = Math.max(former.scn(), commit.scn());
        Map<Integer, Mark> moved = new TreeMap<>(marks);
        moved.put(
                commit.thread(),
                former.isPast(commit)
                        ? new Mark(former.sequence(), former.address(), highest)
                        : new Mark(commit.sequence(), commit.address(), highest));
        return new OraclePosition(identity, sequences, fromScn, Math.max(scn, commit.scn()), floor, moved);
    }

    public OraclePosition resumingAt(Map<Integer, Long> logs, long firstScn) {
        return new OraclePosition(identity, logs, firstScn, scn, floor, marks);
    }

    public void requireSource(OracleServerInfo facts) {
        if (!identity.equals(facts.identity())) {
            throw CisternException.fatal(
                    "The url leads to " + facts.identity() + ", but the store's position belongs to " + identity,
                    "Point url at the store's own database. After RESETLOGS or a failover, go on after a gap with cdc:reposition");
        }
    }

    private static <T> Map<Integer, T> byThread(ByteReader in, Supplier<T> value) {
        Map<Integer, T> values = new TreeMap<>();
        for (int left = in.varInt(); left > 0; left--) {
            values.put(in.varInt(), value.get());
        }
        return values;
    }
}
