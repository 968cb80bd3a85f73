package dev.cistern.storage.mvstore.segment;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the manifest knows of a segment.
 *
 * @param number rises with every file made, so that no name is used twice
 * @param nextOffset where a sealed segment ends; the active one is known to reach at least this far
 * @param bytes a sealed segment's file size
 * @param dense whether a sealed segment would gain little from being rewritten
 */
public record SegmentInfo(
        long number, long firstOffset, long nextOffset, long lastStoredMillis, long bytes, boolean dense) {
    private static final String SUFFIX = ".mv";
    private static final Pattern FILE_NAME = Pattern.compile("00(\\d{18})-(\\d{1,18})" + Pattern.quote(SUFFIX));

    /** All that a file's name says; empty if it is not a segment's. */
    public static Optional<SegmentInfo> named(String fileName) {
        Matcher name = FILE_NAME.matcher(fileName);
        return name.matches()
                ? Optional.of(empty(Long.parseLong(name.group(2)), Long.parseLong(name.group(1))))
                : Optional.empty();
    }

    public static SegmentInfo empty(long number, long firstOffset) {
        return new SegmentInfo(number, firstOffset, firstOffset, 0, 0, false);
    }

    public SegmentInfo reaching(long offset) {
        return new SegmentInfo(number, firstOffset, offset, lastStoredMillis, bytes, dense);
    }

    public String fileName() {
        return String.format(Locale.ROOT, "%020d-%d%s", firstOffset, number, SUFFIX);
    }
}
