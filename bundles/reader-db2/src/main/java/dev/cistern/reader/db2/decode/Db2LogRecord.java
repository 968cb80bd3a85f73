package dev.cistern.reader.db2.decode;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.reader.db2.connection.child.StructLayouts;
import dev.cistern.reader.db2.position.Lri;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * One record of a buffer.
 *
 * @param sqlcode not 0 if its row could not be expanded
 */
public record Db2LogRecord(Lri lri, int sqlcode, LogRecordHeader header, ByteReader bytes) {
    /** Splits a buffer into as many records as Db2 says it has written. */
    public static List<Db2LogRecord> split(ByteReader buffer, int count) {
        List<Db2LogRecord> entries = new ArrayList<>();
        try {
            while (buffer.hasRemaining()) {
                ByteReader prefix = buffer.slice(StructLayouts.PREFIX_SIZE);
                Lri lri = Lri.read(prefix);
                prefix.skip(StructLayouts.PREFIX_SQLCODE - StructLayouts.LRI_SIZE);
                int start = buffer.position();
                LogRecordHeader header = LogRecordHeader.read(buffer);
                // The prefix has a length too, but that is the one on disk, before the row was expanded.
                entries.add(new Db2LogRecord(
                        lri,
                        (int) prefix.littleEndian(4),
                        header,
                        buffer.slice(header.length() - (buffer.position() - start))));
            }
        } catch (IndexOutOfBoundsException e) {
            throw malformed("Record " + (entries.size() + 1) + " does not fit its buffer")
                    .because(e);
        }
        if (entries.size() != count) {
            throw malformed("A buffer holds " + entries.size() + " records where Db2 counts " + count);
        }
        return entries;
    }

    /** For bytes that are not as the known layouts say. */
    public static CisternException malformed(String reason) {
        return CisternException.fatal(
                reason, "Report it with the server's release; cdc:reposition to now goes on after a gap");
    }

    /** Reads what follows the header. A body that is too short is a failure that names this record. */
    public <T> T read(Function<ByteReader, T> reading) {
        try {
            return reading.apply(new ByteReader(bytes.array(), bytes.position(), bytes.remaining()));
        } catch (IndexOutOfBoundsException e) {
            throw malformed("The record at " + lri + " is shorter than its layout")
                    .because(e);
        }
    }
}
