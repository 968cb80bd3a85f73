package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Arrays;
import java.util.zip.CRC32;

/** Checks and opens the events of one stream, in order. Each file's format description says how. */
public final class EventParser {
    /** An event of up to this size should be given whole. */
    public static final int BUFFER_BYTES = 256 << 10;

    static final int CHECKSUM_BYTES = 4;

    private static final int LARGE_START_BYTES = 64;

    private final CRC32 crc = new CRC32();
    private final boolean fromFile;
    private FormatDescription format;

    private EventParser(FormatDescription format, boolean fromFile) {
        this.format = format;
        this.fromFile = fromFile;
    }

    public static EventParser forFile() {
        return new EventParser(FormatDescription.unknown(false), true);
    }

    /** For a connection that has announced CRC32, which the server's opening event then has. */
    public static EventParser forDump() {
        return new EventParser(FormatDescription.unknown(true), false);
    }

    /** For the events inside a compressed transaction. */
    static EventParser forPayload(FormatDescription outer) {
        return new EventParser(outer.withoutChecksums(), true);
    }

    /** Opens the event that fills a range exactly. */
    public Event parse(byte[] data, int offset, int length) {
        if (length < Event.HEADER_BYTES || Event.sizeAt(data, offset) != length) {
            throw CorruptEventException.of("its header does not agree with its length of " + length + " bytes");
        }
        boolean describesFormat = EventType.of(data[offset + Event.TYPE_OFFSET] & 0xFF) == EventType.FORMAT_DESCRIPTION;
        boolean checked = format.checksummed();
        if (describesFormat) {
            ByteReader body = new ByteReader(data, offset + Event.HEADER_BYTES, length - Event.HEADER_BYTES);
            format = FormatDescription.read(body);
            // A dump edits this event, and renews its checksum only if the others have one.
            checked = format.checksummed() || (fromFile && body.hasRemaining());
        }
        if (checked) {
            verify(data, offset, length - CHECKSUM_BYTES, describesFormat);
        }
        return new Event(format, data, offset, length - Event.HEADER_BYTES - (checked ? CHECKSUM_BYTES : 0), null);
    }

    /** Opens an event of which a range holds only the start. The range must stay as it is while the event is in use. */
    public Event parseStart(byte[] data, int offset, int length, InputStream rest) {
        long size = Event.sizeAt(data, offset);
        if (size <= length) {
            return parse(data, offset, length + 1);
        }
        CRC32 running = new CRC32();
        running.update(data, offset, Event.HEADER_BYTES);
        InputStream body = new SequenceInputStream(
                new ByteArrayInputStream(data, offset + Event.HEADER_BYTES, length - Event.HEADER_BYTES), rest);
        StreamedEventBody large = format.checksummed()
                ? new StreamedEventBody(body, size - Event.HEADER_BYTES - CHECKSUM_BYTES, running)
                : new StreamedEventBody(body, size - Event.HEADER_BYTES, null);
        byte[] start = Arrays.copyOfRange(data, offset, offset + Event.HEADER_BYTES + LARGE_START_BYTES);
        return new Event(format, start, 0, LARGE_START_BYTES, large);
    }

    static void requireChecksum(CRC32 computed, byte[] data, int offset) {
        if (computed.getValue() != new ByteReader(data, offset, CHECKSUM_BYTES).littleEndian(CHECKSUM_BYTES)) {
            throw CorruptEventException.of("its checksum is wrong");
        }
    }

    private void verify(byte[] data, int offset, int covered, boolean describesFormat) {
        if (covered < Event.HEADER_BYTES) {
            throw CorruptEventException.of("it is too short to hold its checksum");
        }
        crc.reset();
        if (describesFormat) {
            // The server clears this flag in place when it closes the file, so the checksum leaves it out.
            crc.update(data, offset, Event.FLAGS_OFFSET);
            crc.update(data[offset + Event.FLAGS_OFFSET] & ~Event.FILE_IN_USE);
            crc.update(data, offset + Event.FLAGS_OFFSET + 1, covered - Event.FLAGS_OFFSET - 1);
        } else {
            crc.update(data, offset, covered);
        }
        requireChecksum(crc, data, offset + covered);
    }
}
