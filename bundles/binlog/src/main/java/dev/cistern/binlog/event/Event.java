package dev.cistern.binlog.event;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.common.memory.HeapLimit;
import dev.cistern.common.memory.LargeRowLimiter;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * One binlog event. It points into its source's buffer, and is valid until the source returns the next event.
 *
 * <p>An event that fits in the buffer has been verified against its length and checksum. A larger event is read only as
 * far as the caller asks, and the source verifies the remainder before it continues. An event of any size can therefore
 * be skipped or streamed.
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
    private final int bufferedBodyBytes;
    private final @Nullable StreamedEventBody streamedBody;

    Event(
            FormatDescription format,
            byte[] data,
            int offset,
            int bufferedBodyBytes,
            @Nullable StreamedEventBody streamedBody) {
        this.format = format;
        this.data = data;
        this.offset = offset;
        this.bufferedBodyBytes = bufferedBodyBytes;
        this.streamedBody = streamedBody;
        type = EventType.of(typeCode());
    }

    /** Reads the event size from the event header at {@code offset}. */
    public static long sizeAt(byte[] data, int offset) {
        return new ByteReader(data, offset + SIZE_OFFSET, 4).littleEndian(4);
    }

    /** Reads the next position from the event header at {@code offset}. See {@link #nextPosition()}. */
    public static long nextPositionAt(byte[] data, int offset) {
        return new ByteReader(data, offset + NEXT_POSITION_OFFSET, 4).littleEndian(4);
    }

    /**
     * Waits until the heap has room for an event or its decompressed form, and fails if it is too large. Returns the size.
     */
    static int reserveHeap(long bytes) {
        if (bytes > HeapLimit.MAX_BYTES) {
            throw HeapLimit.tooLarge("An event", bytes);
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

    public int typeCode() {
        return data[offset + TYPE_OFFSET] & 0xFF;
    }

    /** When the event's statement began, or 0 for an event that the server generated for the dump. */
    public long epochSecond() {
        return headerField(0, 4);
    }

    public long serverId() {
        return headerField(SERVER_ID_OFFSET, 4);
    }

    /** The size in bytes, including the header and the checksum. */
    public long size() {
        return sizeAt(data, offset);
    }

    /**
     * The low 32 bits of the event's end offset in the file of the server that wrote it, or 0 if the event is in no
     * file.
     */
    public long nextPosition() {
        return nextPositionAt(data, offset);
    }

    /** Whether a reader that does not know the event's type may skip the event. */
    public boolean isIgnorable() {
        return hasFlag(IGNORABLE);
    }

    /** Whether the server generated the event for the dump instead of reading it from a file. */
    public boolean isArtificial() {
        return hasFlag(ARTIFICIAL);
    }

    /** Whether the event's statement depends on its session, as a statement on a temporary table does. */
    public boolean isThreadSpecific() {
        return hasFlag(THREAD_SPECIFIC);
    }

    /** For a format description: whether the server had not yet closed the file. */
    public boolean isFileInUse() {
        return hasFlag(FILE_IN_USE);
    }

    /** For a format description: whether the file is a relay log, whose events keep the source server's positions. */
    public boolean isRelayLog() {
        return hasFlag(FROM_RELAY);
    }

    /** Returns the bytes between the header and the checksum. A large event is loaded into memory for this. */
    public ByteReader body() {
        return streamedBody == null ? bodyPrefix() : new ByteReader(streamedBody.content());
    }

    /**
     * Returns at least the first bytes of the body, enough to decide whether the rest is needed, without loading a
     * large event.
     */
    public ByteReader bodyPrefix() {
        return new ByteReader(data, offset + HEADER_BYTES, bufferedBodyBytes);
    }

    /** Streams the body without loading it. The bytes are unverified until {@link #finish()} returns. */
    InputStream bodyStream() {
        return streamedBody == null
                ? new ByteArrayInputStream(data, offset + HEADER_BYTES, bufferedBodyBytes)
                : streamedBody;
    }

    /** Reads the remainder of a large event and verifies its checksum. */
    public void finish() {
        if (streamedBody != null) {
            streamedBody.finish();
        }
    }

    /** Returns a copy that stays valid when the source's buffer is reused. */
    Event copy() {
        ByteReader body = body();
        byte[] bytes = new ByteWriter(HEADER_BYTES + body.remaining())
                .put(data, offset, HEADER_BYTES)
                .put(body.array(), body.position(), body.remaining())
                .toByteArray();
        return new Event(format, bytes, 0, body.remaining(), null);
    }

    private boolean hasFlag(int flag) {
        return (data[offset + FLAGS_OFFSET] & flag) != 0;
    }

    private long headerField(int fieldOffset, int bytes) {
        return new ByteReader(data, offset + fieldOffset, bytes).littleEndian(bytes);
    }
}
