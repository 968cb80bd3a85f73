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

/** Reads the events of one binlog file, which may be gzipped or still growing. Not thread-safe. */
final class BinlogFile implements AutoCloseable {
    private static final int MAGIC = 0xFE62_696E;
    private static final int ENCRYPTED_MAGIC = 0xFD62_696E;
    private static final int GZIP_MAGIC = 0x1F8B;
    private static final int GZIP_BUFFER_BYTES = 64 << 10;

    private final Path path;
    private final String name;
    private final FileInputStream file;
    private final InputStream in;
    private final EventReader events;

    /** The offset at which the next event starts. */
    private long offset = BinlogOffset.FILE_START;

    private boolean formatSeen;
    private boolean inUse;
    private boolean relayLog;
    private boolean closedCleanly;

    BinlogFile(Path path, byte[] buffer) throws IOException {
        this.path = path;
        name = BinlogFiles.nameOf(path);
        file = new FileInputStream(path.toFile());
        try {
            PushbackInputStream start = new PushbackInputStream(file, 4);
            boolean gzip = peekMagic(start) >>> 16 == GZIP_MAGIC;
            in = gzip ? new GZIPInputStream(start, GZIP_BUFFER_BYTES) : start;
            requireMagic(in.readNBytes(4));
            LongPredicate hasMore = gzip || !Files.isRegularFile(path) ? count -> true : this::hasAvailable;
            events = new EventReader(in, EventParser.forFile(), hasMore, buffer);
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    /** Whether a file starts with the magic number of a plain or encrypted binlog. */
    static boolean hasBinlogMagic(Path path) throws IOException {
        try (PushbackInputStream in = new PushbackInputStream(new FileInputStream(path.toFile()), 4)) {
            int magic = peekMagic(in);
            if (magic >>> 16 == GZIP_MAGIC) {
                try (PushbackInputStream plain = new PushbackInputStream(new GZIPInputStream(in), 4)) {
                    magic = peekMagic(plain);
                }
            }
            return magic == MAGIC || magic == ENCRYPTED_MAGIC;
        }
    }

    /** Returns the next event, or null if the file holds no further complete event. */
    @Nullable
    Event poll() throws IOException {
        Event event = events.poll();
        if (event == null) {
            checkIncompleteEvent();
            return null;
        }
        EventType type = event.type();
        if (!formatSeen) {
            if (type != EventType.FORMAT_DESCRIPTION) {
                throw CorruptEventException.of(
                        "the file does not start with a format description, as those of MySQL 5 and later do");
            }
            formatSeen = true;
            inUse = event.isFileInUse();
            relayLog = event.isRelayLog();
        }
        if (type == EventType.START_ENCRYPTION && !event.isIgnorable()) {
            throw encryptedError();
        }
        closedCleanly = type == EventType.ROTATE || type == EventType.STOP;
        offset += event.size();
        return event;
    }

    /** Skips forward to an offset, and does nothing if the offset has been passed. */
    void skipTo(long target) throws IOException {
        if (target > offset) {
            try {
                events.skip(target - offset);
            } catch (EOFException e) {
                throw CisternException.fatal(path + " ends before offset " + target, "Restore the complete file")
                        .because(e);
            }
            offset = target;
            // If no event follows, the file's last event was skipped, so assume that the file was closed cleanly.
            closedCleanly = true;
        }
    }

    BinlogOffset position() {
        return new BinlogOffset(name, offset);
    }

    Path path() {
        return path;
    }

    /** Whether the server had not yet closed the file. */
    boolean isInUse() {
        return inUse;
    }

    /** Whether the last event read is a rotate or stop event, with which a server ends a file. */
    boolean isClosedCleanly() {
        return closedCleanly;
    }

    /** Whether the file ends with an incomplete event. */
    boolean endsInsideEvent() {
        return events.incompleteEvent().hasRemaining();
    }

    @Override
    public void close() throws IOException {
        in.close();
    }

    /**
     * Distinguishes an event that is still being written from one with a corrupt size: the header's size and next
     * position must agree. A relay log's positions are those of its source server, so they cannot be checked.
     */
    private void checkIncompleteEvent() {
        ByteReader rest = events.incompleteEvent();
        if (rest.remaining() >= Event.HEADER_BYTES && !relayLog) {
            long size = Event.sizeAt(rest.array(), rest.position());
            long next = Event.nextPositionAt(rest.array(), rest.position());
            if (next != 0 && next != ((offset + size) & 0xFFFF_FFFFL)) {
                throw CorruptEventException.of("its size of " + size + " bytes does not agree with its next position");
            }
        }
    }

    private boolean hasAvailable(long count) {
        try {
            return Math.min(count, Integer.MAX_VALUE) <= file.available();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void requireMagic(byte[] start) {
        int magic = ByteBuffer.wrap(Arrays.copyOf(start, 4)).getInt();
        if (magic == ENCRYPTED_MAGIC) {
            throw encryptedError();
        }
        if (magic != MAGIC) {
            throw CisternException.fatal(
                    path + (start.length == 0 ? " is empty" : " is not a binlog"),
                    "Give the binary files that SHOW BINARY LOGS lists, not their index or mysqlbinlog's text");
        }
    }

    private CisternException encryptedError() {
        return CisternException.fatal(
                path + " is encrypted", "Fetch it unencrypted with mysqlbinlog --read-from-remote-server --raw");
    }

    private static int peekMagic(PushbackInputStream in) throws IOException {
        byte[] start = in.readNBytes(4);
        in.unread(start);
        return ByteBuffer.wrap(Arrays.copyOf(start, 4)).getInt();
    }
}
