package dev.cistern.binlog.file;

import dev.cistern.api.CisternException;
import dev.cistern.binlog.cursor.EventSource;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventParser;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The events of some files from a point on. After it has run dry, it yields what has been added since. */
public final class FileEventSource implements EventSource {
    private static final String PUT_BACK = "Put the whole files there, or start at the file after the break";

    private final BinlogFiles files;
    private final byte[] buffer = new byte[EventParser.BUFFER_BYTES];
    private BinlogFile file;
    private BinlogOffset eventStart;
    private @Nullable Event last;
    /** Where to go on after the first file's format description. */
    private long wanted;
    /** Where the file before this one ended without saying so, which only a crash excuses. */
    private @Nullable BinlogOffset abruptEnd;

    FileEventSource(BinlogFiles files, Path first, long wanted) {
        this.files = files;
        this.wanted = wanted;
        file = open(first);
        eventStart = file.point();
    }

    @Override
    public @Nullable Event poll() {
        if (Thread.currentThread().isInterrupted()) {
            throw CisternException.retry("Reading was interrupted", "Start it again");
        }
        try {
            if (last != null) {
                last.finish();
            }
            last = read();
            while (last == null) {
                Optional<Path> next = files.after(file.path());
                if (next.isEmpty()) {
                    return null;
                }
                // The file may have been completed just before the next one appeared.
                last = read();
                if (last == null) {
                    moveTo(next.get());
                    last = read();
                }
            }
            return last;
        } catch (IOException e) {
            throw BinlogFiles.inaccessible(file.path(), e);
        }
    }

    @Override
    public BinlogOffset eventStart() {
        return eventStart;
    }

    @Override
    public BinlogOffset point() {
        return file.point();
    }

    /** Once it has run dry: whether the last file ends in a part of an event. */
    public boolean endsInsideEvent() {
        return file.endsInsideEvent();
    }

    /** Whether the server had not closed the file that is being read. */
    public boolean isFileInUse() {
        return file.isInUse();
    }

    /** The failure for a file that {@link #endsInsideEvent()}. */
    public CisternException cutOff() {
        return CisternException.fatal("The file ends inside this event, so it was cut off", PUT_BACK)
                .at("At " + point());
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            throw BinlogFiles.inaccessible(file.path(), e);
        }
    }

    private @Nullable Event read() throws IOException {
        eventStart = file.point();
        Event event = file.poll();
        if (event != null && eventStart.offset() == BinlogOffset.FILE_START) {
            BinlogOffset end = abruptEnd;
            abruptEnd = null;
            if (end != null && !event.format().afterStartup()) {
                files.reportBreak(CisternException.fatal("The file lacks its last events, so it was cut off", PUT_BACK)
                        .at("At " + end));
            }
            file.skipTo(wanted);
            wanted = 0;
        }
        return event;
    }

    private void moveTo(Path next) {
        String name = BinlogFile.nameOf(next);
        long missing = BinlogFiles.countBetween(point().file(), name).orElse(-1L);
        if (file.endsInsideEvent()) {
            files.reportBreak(cutOff());
        } else if (missing > 0) {
            files.reportBreak(CisternException.fatal("Files are missing between this one and " + name, PUT_BACK)
                    .at("At " + point()));
        } else if (missing == 0 && !file.isClosedInOrder()) {
            abruptEnd = point();
        }
        close();
        file = open(next);
    }

    private BinlogFile open(Path path) {
        try {
            return new BinlogFile(path, buffer);
        } catch (IOException e) {
            throw BinlogFiles.inaccessible(path, e);
        }
    }
}
