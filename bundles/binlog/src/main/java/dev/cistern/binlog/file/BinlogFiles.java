package dev.cistern.binlog.file;

import dev.cistern.api.CisternException;
import dev.cistern.binlog.cursor.Binlog;
import dev.cistern.binlog.event.BinlogOffset;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A series of binlog files on disk, which are read one after another.
 *
 * @param paths supplies the files in order; it is called repeatedly, so the list may grow
 * @param gapHandler receives an error wherever events are missing between two files; reading continues unless it throws
 */
public record BinlogFiles(Supplier<List<Path>> paths, Consumer<CisternException> gapHandler) implements Binlog {
    private static final Pattern NUMBERED = Pattern.compile("(.+)\\.(\\d{6,18})");

    /**
     * Lists the binlogs in a folder, oldest first, and ignores other files. A path that is not a folder is returned as
     * the only file.
     */
    public static List<Path> list(Path folder) {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            return List.of(folder);
        }
        try (Stream<Path> entries = Files.list(folder)) {
            Map<BinlogOffset, Path> byName = new TreeMap<>();
            // A file sorts before its gzipped copy and so takes precedence, since the copy may be unfinished.
            for (Path path : entries.filter(Files::isRegularFile).sorted().toList()) {
                if (isBinlog(path)) {
                    byName.putIfAbsent(BinlogOffset.startOf(nameOf(path)), path);
                }
            }
            return selectSeries(folder, List.copyOf(byName.values()));
        } catch (IOException e) {
            throw readError(folder, e);
        }
    }

    /** Returns the file's name on the server, which has no {@code .gz} suffix. */
    public static String nameOf(Path path) {
        return String.valueOf(path.getFileName()).replaceFirst("\\.gz$", "");
    }

    /** Returns how many file numbers lie between two names, or empty if they are not in the same numbered series. */
    public static Optional<Long> countFilesBetween(String earlier, String later) {
        Matcher first = NUMBERED.matcher(earlier);
        Matcher second = NUMBERED.matcher(later);
        return first.matches() && second.matches() && first.group(1).equals(second.group(1))
                ? Optional.of(Long.parseLong(second.group(2)) - Long.parseLong(first.group(2)) - 1)
                : Optional.empty();
    }

    @Override
    public List<String> files() {
        return paths.get().stream().map(BinlogFiles::nameOf).toList();
    }

    @Override
    public FileEventSource read(BinlogOffset from) {
        Path path = paths.get().stream()
                .filter(candidate -> nameOf(candidate).equals(from.file()))
                .findFirst()
                .orElseThrow(() -> CisternException.fatal("There is no file " + from.file(), "Restore the file"));
        return new FileEventSource(this, path, from.offset());
    }

    /** Returns the next file, even if the current one has been deleted since it was opened. */
    Optional<Path> fileAfter(Path current) {
        List<Path> all = paths.get();
        int index = all.indexOf(current);
        BinlogOffset name = BinlogOffset.startOf(nameOf(current));
        return index >= 0
                ? all.stream().skip(index + 1L).findFirst()
                : all.stream()
                        .filter(path -> BinlogOffset.startOf(nameOf(path)).compareTo(name) > 0)
                        .findFirst();
    }

    static CisternException readError(Path path, IOException cause) {
        String detail = Files.notExists(path)
                ? "it does not exist"
                : Files.isReadable(path) ? String.valueOf(cause.getMessage()) : "permission is denied";
        return CisternException.fatal(
                        "Cannot read " + path + ": " + detail, "Check the path, the file and its permissions")
                .because(cause);
    }

    /**
     * A file with a numbered name counts whatever its contents, so that a corrupt binlog is reported and not skipped.
     * The exception is a file that is too short for the magic number, which is still being created.
     */
    private static boolean isBinlog(Path path) {
        try {
            return NUMBERED.matcher(nameOf(path)).matches()
                    ? Files.size(path) >= BinlogOffset.FILE_START
                    : BinlogFile.hasBinlogMagic(path);
        } catch (IOException e) {
            // The file was deleted, or is an unreadable file of a data directory that is not a binlog.
            return false;
        }
    }

    /**
     * Selects the binlogs, and fails if they form several series. A replica's data directory also holds relay logs,
     * which duplicate its binlog and are used only if there is nothing else.
     */
    private static List<Path> selectSeries(Path folder, List<Path> all) {
        List<Path> binlogs =
                all.stream().filter(path -> !nameOf(path).contains("relay")).toList();
        List<Path> chosen = binlogs.isEmpty() ? all : binlogs;
        Set<String> series = chosen.stream()
                .map(path -> NUMBERED.matcher(nameOf(path)))
                .filter(Matcher::matches)
                .map(name -> name.group(1))
                .collect(Collectors.toCollection(TreeSet::new));
        if (series.size() > 1) {
            throw CisternException.fatal(
                    folder + " holds several series of binlogs: " + String.join(", ", series),
                    "Keep each series in a folder of its own");
        }
        return chosen;
    }
}
