package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.Arrays;
import java.util.zip.CRC32;

/**
 * Parses and verifies the events of one stream, in order. It remembers the latest format description, which says
 * whether the following events have checksums. Not thread-safe.
 */
public final class EventParser {
    /** The size of a source's buffer. Larger events are streamed. */
    public static final int BUFFER_BYTES = 256 << 10;

    static final int CHECKSUM_BYTES = 4;

    private static final int BODY_PREFIX_BYTES = 64;

    private final CRC32 crc = new CRC32();
    private final boolean fromFile;
    private FormatDescription format;

    private EventParser(FormatDescription format, boolean fromFile) {
        this.format = format;
        this.fromFile = fromFile;
    }

    public static EventParser forFile() {
        return new EventParser(FormatDescription.initial(false), true);
    }

    /**
     * Creates a parser for a dump. The connection has announced CRC32, so the events before the first format
     * description have checksums.
     */
    public static EventParser forDump() {
        return new EventParser(FormatDescription.initial(true), false);
    }

    /** Creates a parser for the events inside a compressed transaction, which have no checksums. */
    static EventParser forPayload(FormatDescription outer) {
        return new EventParser(outer.withoutChecksums(), true);
    }

    /** Parses an event that fills the given range exactly. */
    public Event parse(byte[] data, int offset, int length) {
        if (length < Event.HEADER_BYTES || Event.sizeAt(data, offset) != length) {
            throw CorruptEventException.of("its header does not agree with its length of " + length + " bytes");
        }
        boolean describesFormat = EventType.of(data[offset + Event.TYPE_OFFSET] & 0xFF) == EventType.FORMAT_DESCRIPTION;
        boolean hasChecksum = format.checksummed();
        if (describesFormat) {
            ByteReader body = new ByteReader(data, offset + Event.HEADER_BYTES, length - Event.HEADER_BYTES);
            format = FormatDescription.read(body);
            // A server modifies this event for a dump, and recomputes its checksum only if checksums are enabled.
            hasChecksum = format.checksummed() || (fromFile && body.hasRemaining());
        }
        if (hasChecksum) {
            verifyChecksum(data, offset, length - CHECKSUM_BYTES, describesFormat);
        }
        return new Event(format, data, offset, length - Event.HEADER_BYTES - (hasChecksum ? CHECKSUM_BYTES : 0), null);
    }

    /**
     * Parses a large event, of which the given range holds only the start. The range must not change while the event is
     * in use.
     */
    public Event parseStreamed(byte[] data, int offset, int length, InputStream rest) {
        long size = Event.sizeAt(data, offset);
        if (size <= length) {
            // More bytes follow than the header claims. The overstated length makes parse report the mismatch.
            return parse(data, offset, length + 1);
        }
        CRC32 running = new CRC32();
        running.update(data, offset, Event.HEADER_BYTES);
        InputStream body = new SequenceInputStream(
                new ByteArrayInputStream(data, offset + Event.HEADER_BYTES, length - Event.HEADER_BYTES), rest);
        StreamedEventBody streamedBody = format.checksummed()
                ? new StreamedEventBody(body, size - Event.HEADER_BYTES - CHECKSUM_BYTES, running)
                : new StreamedEventBody(body, size - Event.HEADER_BYTES, null);
        byte[] start = Arrays.copyOfRange(data, offset, offset + Event.HEADER_BYTES + BODY_PREFIX_BYTES);
        return new Event(format, start, 0, BODY_PREFIX_BYTES, streamedBody);
    }

    static void requireChecksum(CRC32 computed, byte[] data, int offset) {
        if (computed.getValue() != new ByteReader(data, offset, CHECKSUM_BYTES).littleEndian(CHECKSUM_BYTES)) {
            throw CorruptEventException.of("its checksum is wrong");
        }
    }

    private void verifyChecksum(byte[] data, int offset, int checkedBytes, boolean describesFormat) {
        if (checkedBytes < Event.HEADER_BYTES) {
            throw CorruptEventException.of("it is too short to hold its checksum");
        }
        crc.reset();
        if (describesFormat) {
            // The server clears the in-use flag in place when it closes the file, so the checksum excludes that flag.
            crc.update(data, offset, Event.FLAGS_OFFSET);
            crc.update(data[offset + Event.FLAGS_OFFSET] & ~Event.FILE_IN_USE);
            crc.update(data, offset + Event.FLAGS_OFFSET + 1, checkedBytes - Event.FLAGS_OFFSET - 1);
        } else {
            crc.update(data, offset, checkedBytes);
        }
        requireChecksum(crc, data, offset + checkedBytes);
    }
}
