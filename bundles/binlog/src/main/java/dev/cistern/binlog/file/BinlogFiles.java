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

/** Binlog files that are read one after another. */
public final class BinlogFiles implements Binlog {
    private static final Pattern NUMBERED = Pattern.compile("(.+)\\.(\\d{6,18})");

    private final Supplier<List<Path>> paths;
    private final Consumer<CisternException> breaks;

    /**
     * Reads what a list names, which may grow.
     *
     * @param breaks is told where events are missing between two files; if it returns, reading goes on
     */
    public BinlogFiles(Supplier<List<Path>> paths, Consumer<CisternException> breaks) {
        this.paths = paths;
        this.breaks = breaks;
    }

    /** The binlogs in a folder, oldest first, or just the path if it is no folder. Other files are passed over. */
    public static List<Path> in(Path folder) {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            return List.of(folder);
        }
        try (Stream<Path> entries = Files.list(folder)) {
            Map<BinlogOffset, Path> byName = new TreeMap<>();
            // A file sorts before its gzipped twin, which may be unfinished.
            for (Path path : entries.filter(Files::isRegularFile).sorted().toList()) {
                if (isBinlog(path)) {
                    byName.putIfAbsent(BinlogOffset.startOf(BinlogFile.nameOf(path)), path);
                }
            }
            return oneSeries(folder, List.copyOf(byName.values()));
        } catch (IOException e) {
            throw inaccessible(folder, e);
        }
    }

    /** The name that a file's server knows it by. */
    public static String nameOf(Path path) {
        return BinlogFile.nameOf(path);
    }

    /** The names that lie between two files of one numbered series; empty if they are of none. */
    public static Optional<Long> countBetween(String earlier, String later) {
        Matcher first = NUMBERED.matcher(earlier);
        Matcher second = NUMBERED.matcher(later);
        return first.matches() && second.matches() && first.group(1).equals(second.group(1))
                ? Optional.of(Long.parseLong(second.group(2)) - Long.parseLong(first.group(2)) - 1)
                : Optional.empty();
    }

    @Override
    public List<String> files() {
        return paths.get().stream().map(BinlogFile::nameOf).toList();
    }

    @Override
    public FileEventSource read(BinlogOffset from) {
        Path path = paths.get().stream()
                .filter(candidate -> BinlogFile.nameOf(candidate).equals(from.file()))
                .findFirst()
                .orElseThrow(() -> CisternException.fatal("There is no file " + from.file(), "Put it back"));
        return new FileEventSource(this, path, from.offset());
    }

    /** The file after one, which may have been removed since it was opened. */
    Optional<Path> after(Path current) {
        List<Path> all = paths.get();
        int index = all.indexOf(current);
        BinlogOffset name = BinlogOffset.startOf(BinlogFile.nameOf(current));
        return index >= 0
                ? all.stream().skip(index + 1L).findFirst()
                : all.stream()
                        .filter(path ->
                                BinlogOffset.startOf(BinlogFile.nameOf(path)).compareTo(name) > 0)
                        .findFirst();
    }

    void reportBreak(CisternException missing) {
        breaks.accept(missing);
    }

    static CisternException inaccessible(Path path, IOException cause) {
        String why = Files.notExists(path)
                ? "it does not exist"
                : Files.isReadable(path) ? String.valueOf(cause.getMessage()) : "permission is denied";
        return CisternException.fatal(
                        "Cannot read " + path + ": " + why, "Check the path, the file and its permissions")
                .because(cause);
    }

    /** One with a server's name counts whatever it holds, so that damage is not passed over; an empty one is yet to come. */
    private static boolean isBinlog(Path path) {
        try {
            return NUMBERED.matcher(BinlogFile.nameOf(path)).matches()
                    ? Files.size(path) >= BinlogOffset.FILE_START
                    : BinlogFile.looksLikeOne(path);
        } catch (IOException e) {
            // It has vanished, or is one of the other files of a data folder.
            return false;
        }
    }

    /** A replica's data folder holds its relay logs too, which repeat what its binlog has. */
    private static List<Path> oneSeries(Path folder, List<Path> all) {
        List<Path> own = all.stream()
                .filter(path -> !BinlogFile.nameOf(path).contains("relay"))
                .toList();
        List<Path> chosen = own.isEmpty() ? all : own;
        Set<String> series = chosen.stream()
                .map(path -> NUMBERED.matcher(BinlogFile.nameOf(path)))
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
