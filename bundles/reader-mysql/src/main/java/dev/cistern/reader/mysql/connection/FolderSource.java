package dev.cistern.reader.mysql.connection;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.Survey;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventGroup;
import dev.cistern.binlog.cursor.EventSource;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.file.BinlogFiles;
import dev.cistern.binlog.file.FileEventSource;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.reader.mysql.position.MySqlPosition;
import dev.cistern.reader.mysql.position.PositionLocator;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a folder of binlog files ({@code binlog:///path}), and polls it for new files and appended events. */
public final class FolderSource implements BinlogSource {

    private static final String LOWER_CASE_OPTION = "lowerCaseTableNames";
    private static final long POLL_MILLIS = 200;

    /**
     * How long a closed file may end inside an event before it counts as truncated. A file that is still being copied
     * into the folder ends that way for a while.
     */
    private static final long TRUNCATED_FILE_TIMEOUT_MILLIS = 5000;

    private final Path folder;
    private final boolean ignoresNameCase;
    private final BinlogFiles files;
    private final Capture capture;
    private final CountDownLatch closed = new CountDownLatch(1);

    public FolderSource(Source source, Capture capture) {
        this.capture = capture;
        folder = folderOf(source);
        ignoresNameCase = !source.options().getOrDefault(LOWER_CASE_OPTION, "0").equals("0");
        files = new BinlogFiles(() -> BinlogFiles.list(folder), missing -> {
            throw missing;
        });
    }

    /** Validates the URL, and returns the folder that it names. */
    public static Path folderOf(Source source) {
        if (!source.host().isEmpty() || source.path().isEmpty()) {
            throw CisternException.invalid(
                    "The url names no absolute path", "Write it with three slashes, as binlog:///var/lib/mysql");
        }
        source.options().forEach((key, value) -> {
            if (!key.equals(LOWER_CASE_OPTION) || !value.matches("[012]")) {
                throw CisternException.invalid(
                        "A folder's url cannot have " + key + "=" + value,
                        "Its only option is " + LOWER_CASE_OPTION + "=1");
            }
        });
        try {
            return Path.of("/" + source.path());
        } catch (InvalidPathException e) {
            throw CisternException.invalid(
                            "The url's path is not valid here: " + e.getReason(),
                            "Correct it, or run Cistern in a UTF-8 locale")
                    .because(e);
        }
    }

    public static Survey survey(Source source) {
        Prerequisite found;
        try {
            List<Path> all = filesIn(folderOf(source));
            BinlogFiles files = new BinlogFiles(() -> all, missing -> {});
            List<String> names = files.files();
            // Reading each file's first events fails if the file is not a binlog, or is encrypted.
            names.forEach(PositionLocator.forFolder(files)::createdSeconds);
            String last = names.get(names.size() - 1);
            long between = BinlogFiles.countFilesBetween(names.get(0), last).orElse(names.size() - 2L);
            found = Prerequisite.ok("Files", "Found " + names.size() + ", from " + names.get(0) + " to " + last)
                    .orAdvise(between + 2 == names.size(), "Some files between the first and the last are missing.");
        } catch (CisternException e) {
            found = Prerequisite.failed("Files", e);
        }
        return new Survey(List.of(found), List.of());
    }

    @Override
    public void open() {
        filesIn(folder);
    }

    @Override
    public boolean ignoresNameCase() {
        return ignoresNameCase;
    }

    @Override
    public PositionLocator locator() {
        return PositionLocator.forFolder(this);
    }

    @Override
    public MySqlPosition defaultStart() {
        return new MySqlPosition(MySqlPosition.FOLDER_IDENTITY, BinlogOffset.startOf(files().get(0)), 0, null);
    }

    @Override
    public MySqlPosition now() {
        return locator().end();
    }

    @Override
    public MySqlPosition at(Instant time) {
        return locator().at(time);
    }

    @Override
    public MySqlPosition after(GtidPosition processed) {
        MySqlPosition found = locator().after(processed);
        GtidPosition reached = found.gtids();
        if (reached == null || !reached.containsAll(processed) || !processed.containsAll(reached)) {
            throw CisternException.fatal(
                    "No position in " + folder + " follows exactly " + processed + "; the nearest is " + found.text(),
                    "Add the missing files, or choose another position");
        }
        return found;
    }

    @Override
    public MySqlPosition resume(MySqlPosition stored) {
        String file = stored.coordinates().file();
        if (files().contains(file) && locator().createdSeconds(file) == stored.fileCreatedSeconds()) {
            return new MySqlPosition(
                    MySqlPosition.FOLDER_IDENTITY, stored.coordinates(), stored.fileCreatedSeconds(), stored.gtids());
        }
        GtidPosition gtids = stored.gtids();
        if (gtids == null || gtids.isEmpty()) {
            throw CisternException.fatal(
                    folder + " no longer holds the " + file + " that the store was reading",
                    "Restore the file, or " + REPOSITION_REMEDY);
        }
        return after(gtids);
    }

    @Override
    public EventSource readToEnd(MySqlPosition from) {
        return read(from.coordinates());
    }

    @Override
    public void follow(MySqlPosition from, Consumer<BinlogCursor> reader) {
        FileEventSource events = files.read(from.coordinates());
        try (BinlogCursor cursor = new BinlogCursor(events)) {
            BinlogOffset reached = null;
            long idleMillis = 0;
            do {
                reader.accept(cursor);
                idleMillis = cursor.eventEnd().equals(reached) ? idleMillis + POLL_MILLIS : 0;
                reached = cursor.eventEnd();
                if (events.endsInsideEvent() && !events.isFileInUse() && idleMillis >= TRUNCATED_FILE_TIMEOUT_MILLIS) {
                    throw events.truncatedFileError();
                }
                warnIfUnfinished(cursor.openGroup(), events);
                capture.caughtUp();
            } while (!closed.await(POLL_MILLIS, TimeUnit.MILLISECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw CisternException.retry("Reading was stopped", "Start the store");
    }

    @Override
    public List<String> files() {
        return files.files();
    }

    @Override
    public EventSource read(BinlogOffset from) {
        return files.read(from);
    }

    @Override
    public void close() {
        closed.countDown();
    }

    private static List<Path> filesIn(Path folder) {
        List<Path> all = BinlogFiles.list(folder);
        if (all.isEmpty()) {
            throw CisternException.fatal(
                    folder + " holds no binlog files", "Put binlog files there, or correct url; then start the store");
        }
        return all;
    }

    private void warnIfUnfinished(@Nullable EventGroup open, FileEventSource events) {
        String inside = open != null ? "the transaction at " + open.start() : "the event at " + events.position();
        String warning = "The files end inside " + inside + ", which will be stored once the rest of it arrives.";
        capture.warn("unfinished", open != null || events.endsInsideEvent() ? warning : null);
    }
}
