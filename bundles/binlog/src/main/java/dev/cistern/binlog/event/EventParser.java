package dev.cistern.binlog.event;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import java.util.regex.Pattern;
import java.util.zip.CRC32;

/**
 * Checks and opens the events of one stream, in order. Each file's format description says whether its events end in
 * a CRC32.
 *
 * <pre>
 * time:4  type:1  serverId:4  size:4  nextPosition:4  flags:2  body  [crc32:4]
 * </pre>
 */
public final class EventParser {
    public static final int HEADER_BYTES = 19;

    private static final int SIZE_OFFSET = 9;
    private static final int FLAGS_OFFSET = 17;
    private static final int CHECKSUM_BYTES = 4;
    private static final int FILE_IN_USE = 1;
    private static final Pattern BEFORE_CHECKSUMS = Pattern.compile("5\\.([0-5]\\.|6\\.0\\D)");

    private final CRC32 crc = new CRC32();
    private boolean checksummed;

    /** The argument says whether events before the first format description have checksums. */
    public EventParser(boolean checksummed) {
        this.checksummed = checksummed;
    }

    /** The size that the header at an offset claims for its event. */
    public static long sizeAt(byte[] data, int offset) {
        return new ByteReader(data, offset + SIZE_OFFSET, 4).littleEndian(4);
    }

    /** Opens the event that fills a range exactly. */
    public Event parse(byte[] data, int offset, int length) {
        if (length < HEADER_BYTES || sizeAt(data, offset) != length) {
            throw damaged("its header does not agree with its length of " + length + " bytes");
        }
        ByteReader in = new ByteReader(data, offset, length);
        long epochSecond = in.littleEndian(4);
        int code = in.u8();
        long serverId = in.littleEndian(4);
        in.skip(4);
        long nextPosition = in.littleEndian(4);
        int flags = (int) in.littleEndian(2);
        EventType type = EventType.of(code);
        boolean describesFormat = type == EventType.FORMAT_DESCRIPTION;
        if (describesFormat) {
            checksummed = announcesChecksums(new ByteReader(data, in.position(), in.remaining()));
        }
        if (checksummed) {
            verify(data, offset, length, describesFormat);
        }
        ByteReader body = in.slice(in.remaining() - (checksummed ? CHECKSUM_BYTES : 0));
        return new Event(type, code, epochSecond, serverId, length, nextPosition, flags, body);
    }

    /** The failure for an event that cannot be what it claims to be. */
    public static CisternException damaged(String how) {
        return CisternException.fatal(
                "A binlog event is damaged: " + how,
                "Check the file with mysqlbinlog --verify-binlog-checksum; if it is sound there, start the store again");
    }

    private static boolean announcesChecksums(ByteReader body) {
        if (body.remaining() < 62 || body.littleEndian(2) != 4) {
            throw damaged("it does not describe a binlog of version 4");
        }
        if (BEFORE_CHECKSUMS.matcher(body.utf8(50)).lookingAt()) {
            return false;
        }
        body.skip(body.remaining() - CHECKSUM_BYTES - 1);
        int algorithm = body.u8();
        if (algorithm > 1) {
            throw damaged("it names the unknown checksum algorithm " + algorithm);
        }
        return algorithm == 1;
    }

    private void verify(byte[] data, int offset, int length, boolean describesFormat) {
        int covered = length - CHECKSUM_BYTES;
        if (covered < HEADER_BYTES) {
            throw damaged("it is too short to hold its checksum");
        }
        crc.reset();
        if (describesFormat) {
            // The server clears this flag in place when it closes the file, so the checksum leaves it out.
            crc.update(data, offset, FLAGS_OFFSET);
            crc.update(data[offset + FLAGS_OFFSET] & ~FILE_IN_USE);
            crc.update(data, offset + FLAGS_OFFSET + 1, covered - FLAGS_OFFSET - 1);
        } else {
            crc.update(data, offset, covered);
        }
        if (crc.getValue() != new ByteReader(data, offset + covered, CHECKSUM_BYTES).littleEndian(CHECKSUM_BYTES)) {
            throw damaged("its checksum is wrong");
        }
    }
}
