package dev.cistern.binlog.file;

import dev.cistern.api.CisternException;
import dev.cistern.binlog.cursor.EventSource;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventParser;
import dev.cistern.binlog.event.PositionedException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads events from a series of files, starting at a position. After the last event, polling again returns any events
 * and files that have been added since. Not thread-safe.
 */
public final class FileEventSource implements EventSource {

    private final BinlogFiles files;
    private final byte[] buffer = new byte[EventParser.BUFFER_BYTES];
    private BinlogFile file;
    private BinlogOffset eventStart;
    private @Nullable Event lastEvent;
    /** The offset to skip to after the first file's format description; 0 once that is done. */
    private long startOffset;
    /**
     * The end of the previous file, if it had no rotate or stop event. That is valid only if the server crashed, in
     * which case the next file was created at startup.
     */
    private @Nullable BinlogOffset abruptEnd;

    FileEventSource(BinlogFiles files, Path first, long startOffset) {
        this.files = files;
        this.startOffset = startOffset;
        file = open(first);
        eventStart = file.position();
    }

    @Override
    public @Nullable Event poll() {
        if (Thread.currentThread().isInterrupted()) {
            throw CisternException.retry("Reading was interrupted", "Start it again");
        }
        try {
            if (lastEvent != null) {
                lastEvent.finish();
            }
            lastEvent = read();
            while (lastEvent == null) {
                Optional<Path> next = files.fileAfter(file.path());
                if (next.isEmpty()) {
                    return null;
                }
                // The file may have been completed just before the next one appeared.
                lastEvent = read();
                if (lastEvent == null) {
                    moveTo(next.get());
                    lastEvent = read();
                }
            }
            return lastEvent;
        } catch (IOException e) {
            throw BinlogFiles.readError(file.path(), e);
        }
    }

    @Override
    public BinlogOffset eventStart() {
        return eventStart;
    }

    @Override
    public BinlogOffset position() {
        return file.position();
    }

    /** After {@link #poll()} has returned null: whether the last file ends with an incomplete event. */
    public boolean endsInsideEvent() {
        return file.endsInsideEvent();
    }

    /** Whether the server had not yet closed the current file. */
    public boolean isFileInUse() {
        return file.isInUse();
    }

    /** Returns the error for a file that {@link #endsInsideEvent()}. */
    public CisternException truncatedFileError() {
        return gapError(position(), "The file ends inside this event, so it was cut off");
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw BinlogFiles.readError(file.path(), e);
        }
    }

    private @Nullable Event read() throws IOException {
        eventStart = file.position();
        Event event = file.poll();
        if (event != null && eventStart.offset() == BinlogOffset.FILE_START) {
            BinlogOffset end = abruptEnd;
            abruptEnd = null;
            if (end != null && !event.format().afterStartup()) {
                files.gapHandler().accept(gapError(end, "The file lacks its last events, so it was cut off"));
            }
            file.skipTo(startOffset);
            startOffset = 0;
        }
        return event;
    }

    private void moveTo(Path next) {
        String name = BinlogFiles.nameOf(next);
        long missing = BinlogFiles.countFilesBetween(position().file(), name).orElse(-1L);
        if (file.endsInsideEvent()) {
            files.gapHandler().accept(truncatedFileError());
        } else if (missing > 0) {
            files.gapHandler().accept(gapError(position(), "Files are missing between this one and " + name));
        } else if (missing == 0 && !file.isClosedCleanly()) {
            abruptEnd = position();
        }
        close();
        file = open(next);
    }

    private static CisternException gapError(BinlogOffset position, String reason) {
        String remedy = "Restore the complete files, or start at the file after the gap";
        return new PositionedException(position, CisternException.fatal(reason, remedy));
    }

    private BinlogFile open(Path path) {
        try {
            return new BinlogFile(path, buffer);
        } catch (IOException e) {
            throw BinlogFiles.readError(path, e);
        }
    }
}
