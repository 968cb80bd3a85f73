package dev.cistern.storage.mvstore.segment;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The manifest's entry for one segment.
 *
 * @param number increases with every file that is created, so that no file name is reused
 * @param nextOffset the end of a sealed segment; for the active segment, an offset that it is known to have reached
 * @param lastStoredMillis when a sealed segment received its last record
 * @param bytes a sealed segment's file size
 * @param dense whether a sealed segment is compact enough that a rewrite would save little
 */
public record SegmentInfo(
        long number, long firstOffset, long nextOffset, long lastStoredMillis, long bytes, boolean dense) {
    private static final String SUFFIX = ".mv";
    private static final Pattern FILE_NAME = Pattern.compile("00(\\d{18})-(\\d{1,18})" + Pattern.quote(SUFFIX));

    /** Parses the number and first offset from a file name; empty if the name is not a segment's. */
    public static Optional<SegmentInfo> fromFileName(String fileName) {
        Matcher name = FILE_NAME.matcher(fileName);
        return name.matches()
                ? Optional.of(empty(Long.parseLong(name.group(2)), Long.parseLong(name.group(1))))
                : Optional.empty();
    }

    public static SegmentInfo empty(long number, long firstOffset) {
        return new SegmentInfo(number, firstOffset, firstOffset, 0, 0, false);
    }

    SegmentInfo withNumber(long other) {
        return new SegmentInfo(other, firstOffset, nextOffset, lastStoredMillis, bytes, dense);
    }

    public SegmentInfo withNextOffset(long offset) {
        return new SegmentInfo(number, firstOffset, offset, lastStoredMillis, bytes, dense);
    }

    /** Returns the entry of the same file as a sealed segment. */
    public SegmentInfo sealed(long end, long storedMillis, long fileBytes, boolean isDense) {
        return new SegmentInfo(number, firstOffset, end, storedMillis, fileBytes, isDense);
    }

    public String fileName() {
        return String.format(Locale.ROOT, "%020d-%d%s", firstOffset, number, SUFFIX);
    }
}
