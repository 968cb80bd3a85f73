package dev.cistern.inspector.scan;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.file.BinlogFiles;
import dev.cistern.inspector.output.TextFormats;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The files, the range and the tables to scan.
 *
 * @param filter empty if all tables are included
 */
public record ScanOptions(List<Path> files, BinlogRange range, Optional<TableFilter> filter) {
    /**
     * Expands each folder into its binlog files, and rejects duplicate files and a range that stops before it starts.
     */
    public static ScanOptions of(List<Path> paths, BinlogRange range, Optional<TableFilter> filter) {
        List<Path> files = new ArrayList<>();
        for (Path path : paths) {
            List<Path> found = BinlogFiles.list(path);
            if (found.isEmpty()) {
                throw CisternException.fatal(path + " holds no binlog files", "Name a folder of binlog files");
            }
            // The shell pattern binlog.* also matches the server's index file.
            found.stream()
                    .filter(file -> paths.size() == 1 || !file.toString().endsWith(".index"))
                    .forEach(files::add);
        }
        Set<String> names = new HashSet<>();
        for (Path file : files) {
            if (!names.add(BinlogFiles.nameOf(file))) {
                throw CisternException.invalid(BinlogFiles.nameOf(file) + " is given twice", "Give each file once");
            }
        }
        if (files.isEmpty()
                || range.startSecond() > range.stopSecond()
                || (files.size() == 1 && range.startPosition() > range.stopPosition())) {
            throw CisternException.invalid(
                    files.isEmpty() ? "No binlog is given" : "The range stops before it starts",
                    "Correct the arguments");
        }
        return new ScanOptions(List.copyOf(files), range, filter);
    }

    public boolean includes(TableId table) {
        return filter.isEmpty() || filter.get().includes(table);
    }

    BinlogOffset start() {
        return new BinlogOffset(BinlogFiles.nameOf(files.get(0)), range.startPosition());
    }

    BinlogOffset stop() {
        return new BinlogOffset(BinlogFiles.nameOf(lastFile()), range.stopPosition());
    }

    Path lastFile() {
        return files.get(files.size() - 1);
    }

    /** The text of the progress line, which says how far the scan has got. */
    String progressAt(BinlogOffset coordinates) {
        long done = coordinates.offset();
        long total = 0;
        for (Path file : files) {
            done += BinlogFiles.nameOf(file).equals(coordinates.file()) ? total : 0;
            total += file.toFile().length();
        }
        boolean sizeIsKnown =
                total > 0 && files.stream().noneMatch(file -> file.toString().endsWith(".gz"));
        return coordinates.file() + ": "
                + (sizeIsKnown
                        ? Math.min(100, 100 * done / total) + "% of " + TextFormats.size(total)
                        : TextFormats.size(coordinates.offset()));
    }
}
