package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.common.memory.HeapLimit;
import dev.cistern.common.memory.LargeRowLimiter;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * One event, valid until its source yields the next. Most have been checked against their length and checksum. One that
 * outgrows its source's buffer is read, and checked, only as far as it is asked for; the source checks the rest before
 * it goes on. So an event of any size can be skipped or streamed.
 *
 * <pre>
 * time:4  type:1  serverId:4  size:4  nextPosition:4  flags:2  body  [crc32:4]
 * </pre>
 */
public final class Event {
    public static final int HEADER_BYTES = 19;
    static final int TYPE_OFFSET = 4;
    static final int FLAGS_OFFSET = 17;
    static final int FILE_IN_USE = 0x01;

    private static final int SERVER_ID_OFFSET = 5;
    private static final int SIZE_OFFSET = 9;
    private static final int NEXT_POSITION_OFFSET = 13;
    private static final int THREAD_SPECIFIC = 0x04;
    private static final int ARTIFICIAL = 0x20;
    private static final int FROM_RELAY = 0x40;
    private static final int IGNORABLE = 0x80;

    private final FormatDescription format;
    private final EventType type;
    private final byte[] data;
    private final int offset;
    private final int bodyBytesAtHand;
    private final @Nullable StreamedEventBody large;

    Event(FormatDescription format, byte[] data, int offset, int bodyBytesAtHand, @Nullable StreamedEventBody large) {
        this.format = format;
        this.data = data;
        this.offset = offset;
        this.bodyBytesAtHand = bodyBytesAtHand;
        this.large = large;
        type = EventType.of(code());
    }

    /** The size that the header at an offset claims for its event. */
    public static long sizeAt(byte[] data, int offset) {
        return new ByteReader(data, offset + SIZE_OFFSET, 4).littleEndian(4);
    }

    /** Waits until the heap has room for an event, or what it inflates to, and refuses one that is too large. */
    static int requireRoomFor(long bytes) {
        if (bytes > HeapLimit.MAX_BYTES) {
            throw HeapLimit.refusal("An event", bytes);
        }
        if (LargeRowLimiter.isLarge(bytes)) {
            LargeRowLimiter.reserve(bytes);
        }
        return (int) bytes;
    }

    public FormatDescription format() {
        return format;
    }

    public EventType type() {
        return type;
    }

    public int code() {
        return data[offset + TYPE_OFFSET] & 0xFF;
    }

    /** When its statement began; 0 in an event that the server made up for the connection. */
    public long epochSecond() {
        return field(0, 4);
    }

    public long serverId() {
        return field(SERVER_ID_OFFSET, 4);
    }

    /** With header and checksum. */
    public long size() {
        return field(SIZE_OFFSET, 4);
    }

    /** The low 32 bits of the offset after it in the file of the server that wrote it; 0 if it is in no file. */
    public long nextPosition() {
        return field(NEXT_POSITION_OFFSET, 4);
    }

    /** Whether its writer allows a reader that does not know its type to skip it. */
    public boolean isIgnorable() {
        return has(IGNORABLE);
    }

    /** Whether the server made it up for the connection. */
    public boolean isArtificial() {
        return has(ARTIFICIAL);
    }

    /** Whether its statement depends on its connection, as one on a temporary table does. */
    public boolean isThreadSpecific() {
        return has(THREAD_SPECIFIC);
    }

    /** Of a format description: whether the server had not closed the file. */
    public boolean opensFileInUse() {
        return has(FILE_IN_USE);
    }

    /** Of a format description: whether the file is a relay log, whose events keep their source's positions. */
    public boolean opensRelayLog() {
        return has(FROM_RELAY);
    }

    /** What lies between the header and the checksum. */
    public ByteReader body() {
        return large == null ? bodyStart() : new ByteReader(large.whole());
    }

    /** The body's first bytes, enough to decide whether the rest is wanted. */
    public ByteReader bodyStart() {
        return new ByteReader(data, offset + HEADER_BYTES, bodyBytesAtHand);
    }

    /** The body, without holding it in memory. Only {@link #finish()} vouches for what it gave. */
    InputStream bodyStream() {
        return large == null ? new ByteArrayInputStream(data, offset + HEADER_BYTES, bodyBytesAtHand) : large;
    }

    /** Reads and checks what is left of it. */
    public void finish() {
        if (large != null) {
            large.finish();
        }
    }

    /** The same event, apart from its source's buffer. */
    Event detached() {
        ByteReader body = body();
        byte[] copy = new ByteWriter(HEADER_BYTES + body.remaining())
                .put(data, offset, HEADER_BYTES)
                .put(body.array(), body.position(), body.remaining())
                .toByteArray();
        return new Event(format, copy, 0, body.remaining(), null);
    }

    private boolean has(int flag) {
        return (data[offset + FLAGS_OFFSET] & flag) != 0;
    }

    private long field(int at, int bytes) {
        return new ByteReader(data, offset + at, bytes).littleEndian(bytes);
    }
}
