package dev.cistern.reader.db2.log;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.reader.db2.connection.child.StructLayouts;
import dev.cistern.support.capture.Messages;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * One log record from a db2ReadLog buffer.
 *
 * @param sqlcode not 0 if Db2 could not decompress the record's row
 * @param body the bytes after the header
 */
public record Db2LogRecord(Lri lri, int sqlcode, LogRecordHeader header, ByteReader body) {
    /** Splits a buffer into log records, and checks their number against the count that Db2 reported. */
    public static List<Db2LogRecord> split(ByteReader buffer, int count) {
        List<Db2LogRecord> records = new ArrayList<>();
        try {
            while (buffer.hasRemaining()) {
                ByteReader prefix = buffer.slice(StructLayouts.PREFIX_SIZE);
                Lri lri = Lri.read(prefix);
                prefix.skip(StructLayouts.PREFIX_SQLCODE - StructLayouts.LRI_SIZE);
                int start = buffer.position();
                LogRecordHeader header = LogRecordHeader.read(buffer);
                // The length comes from the header. The prefix's length is the size on disk, before decompression.
                ByteReader body = buffer.slice(header.length() - (buffer.position() - start));
                records.add(new Db2LogRecord(lri, (int) prefix.littleEndian(4), header, body));
            }
        } catch (IndexOutOfBoundsException e) {
            throw malformed("Log record " + (records.size() + 1) + " does not fit its buffer")
                    .because(e);
        }
        if (records.size() != count) {
            throw malformed("A buffer holds " + records.size() + " log records, but Db2 reports " + count);
        }
        return records;
    }

    /** The exception for log bytes that do not match the known layouts. */
    public static CisternException malformed(String reason) {
        return CisternException.fatal(
                reason, "Report this error with the server's version, and " + Messages.SKIP_AHEAD);
    }

    /** Parses the body. Reading past its end causes an exception that names this record's LRI. */
    public <T> T readBody(Function<ByteReader, T> parser) {
        try {
            return parser.apply(new ByteReader(body.array(), body.position(), body.remaining()));
        } catch (IndexOutOfBoundsException e) {
            throw malformed("The log record at " + lri + " is shorter than its layout")
                    .because(e);
        }
    }
}
