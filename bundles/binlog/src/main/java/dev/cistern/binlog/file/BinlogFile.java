package dev.cistern.binlog.file;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.CorruptEventException;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventParser;
import dev.cistern.binlog.event.EventReader;
import dev.cistern.binlog.event.EventType;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.LongPredicate;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** One open file. */
final class BinlogFile implements AutoCloseable {
    private static final int MAGIC = 0xFE62_696E;
    private static final int ENCRYPTED_MAGIC = 0xFD62_696E;
    private static final int GZIP_MAGIC = 0x1F8B;
    private static final int GZIP_BUFFER_BYTES = 64 << 10;
    private static final int NEXT_POSITION_OFFSET = 13;

    private final Path path;
    private final String name;
    private final FileInputStream file;
    private final InputStream in;
    private final EventReader events;

    /** Where the next event starts. */
    private long offset = BinlogOffset.FILE_START;

    private boolean described;
    private boolean inUse;
    private boolean relay;
    private boolean closedInOrder;

    BinlogFile(Path path, byte[] buffer) throws IOException {
        this.path = path;
        name = nameOf(path);
        file = new FileInputStream(path.toFile());
        try {
            PushbackInputStream start = new PushbackInputStream(file, 4);
            boolean gzip = peek(start) >>> 16 == GZIP_MAGIC;
            in = gzip ? new GZIPInputStream(start, GZIP_BUFFER_BYTES) : start;
            requireMagic(in.readNBytes(4));
            LongPredicate hasMore = gzip || !Files.isRegularFile(path) ? count -> true : this::holdsFurther;
            events = new EventReader(in, EventParser.forFile(), hasMore, buffer);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    /** The name that the server knows it by. */
    static String nameOf(Path path) {
        return String.valueOf(path.getFileName()).replaceFirst("\\.gz$", "");
    }

    /** Whether a file starts as a binlog does, be it an encrypted one. */
    static boolean looksLikeOne(Path path) throws IOException {
        try (PushbackInputStream in = new PushbackInputStream(new FileInputStream(path.toFile()), 4)) {
            int magic = peek(in);
            if (magic >>> 16 == GZIP_MAGIC) {
                try (PushbackInputStream plain = new PushbackInputStream(new GZIPInputStream(in), 4)) {
                    magic = peek(plain);
                }
            }
            return magic == MAGIC || magic == ENCRYPTED_MAGIC;
        }
    }

    /** The next event; null if the file holds no further whole one. */
    @Nullable
    Event poll() throws IOException {
        Event event = events.poll();
        if (event == null) {
            requirePlausibleRest();
            return null;
        }
        EventType type = event.type();
        if (!described) {
            if (type != EventType.FORMAT_DESCRIPTION) {
                throw CorruptEventException.of(
                        "the file does not start with a format description, as those of MySQL 5 and later do");
            }
            described = true;
            inUse = event.opensFileInUse();
            relay = event.opensRelayLog();
        }
        if (type == EventType.START_ENCRYPTION && !event.isIgnorable()) {
            throw encrypted();
        }
        closedInOrder = type == EventType.ROTATE || type == EventType.STOP;
        offset += event.size();
        return event;
    }

    /** Goes on at a later offset. */
    void skipTo(long target) throws IOException {
        if (target > offset) {
            try {
                events.skip(target - offset);
            } catch (EOFException e) {
                throw CisternException.fatal(path + " ends before offset " + target, "Put the whole file there")
                        .because(e);
            }
            offset = target;
            // Whether it was closed in order cannot be told if nothing follows.
            closedInOrder = true;
        }
    }

    BinlogOffset point() {
        return new BinlogOffset(name, offset);
    }

    Path path() {
        return path;
    }

    /** Whether the server had not closed it. */
    boolean isInUse() {
        return inUse;
    }

    /** Whether its last event is one that ends a file. */
    boolean isClosedInOrder() {
        return closedInOrder;
    }

    /** Whether bytes are left over that make no whole event. */
    boolean endsInsideEvent() {
        return events.partial().hasRemaining();
    }

    @Override
    public void close() throws IOException {
        in.close();
    }

    /** A header names its event's end twice, which tells a damaged size from an event that is yet to be completed. */
    private void requirePlausibleRest() {
        ByteReader rest = events.partial();
        if (rest.remaining() >= Event.HEADER_BYTES && !relay) {
            long size = Event.sizeAt(rest.array(), rest.position());
            rest.skip(NEXT_POSITION_OFFSET);
            long next = rest.littleEndian(4);
            if (next != 0 && next != ((offset + size) & 0xFFFF_FFFFL)) {
                throw CorruptEventException.of("its size of " + size + " bytes does not agree with its next position");
            }
        }
    }

    private boolean holdsFurther(long count) {
        try {
            return Math.min(count, Integer.MAX_VALUE) <= file.available();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void requireMagic(byte[] start) {
        int magic = ByteBuffer.wrap(Arrays.copyOf(start, 4)).getInt();
        if (magic == ENCRYPTED_MAGIC) {
            throw encrypted();
        }
        if (magic != MAGIC) {
            throw CisternException.fatal(
                    path + (start.length == 0 ? " is empty" : " is not a binlog"),
                    "Give the binary files that SHOW BINARY LOGS lists, not their index or mysqlbinlog's text");
        }
    }

    private CisternException encrypted() {
        return CisternException.fatal(
                path + " is encrypted", "Fetch it in the clear with mysqlbinlog --read-from-remote-server --raw");
    }

    private static int peek(PushbackInputStream in) throws IOException {
        byte[] start = in.readNBytes(4);
        in.unread(start);
        return ByteBuffer.wrap(Arrays.copyOf(start, 4)).getInt();
    }
}
