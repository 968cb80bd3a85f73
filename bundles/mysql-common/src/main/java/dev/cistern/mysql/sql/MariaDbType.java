package dev.cistern.mysql.sql;

import dev.cistern.api.bytes.ByteReader;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Types that MariaDB logs as a BINARY of fixed size, and shows as text. */
public enum MariaDbType {
    UUID(16),
    INET4(4),
    INET6(16);

    private static final int GROUPS = 8;

    private final int bytes;

    MariaDbType(int bytes) {
        this.bytes = bytes;
    }

    public static Optional<MariaDbType> named(String declaredType) {
        return Stream.of(values())
                .filter(type -> type.name().equalsIgnoreCase(declaredType))
                .findAny();
    }

    public int bytes() {
        return bytes;
    }

    /** The text that SELECT shows for a value's bytes. */
    public String format(ByteReader value) {
        return switch (this) {
            case UUID -> new java.util.UUID(value.bigEndian(8), value.bigEndian(8)).toString();
            case INET4 -> dotted(value.bigEndian(4));
            case INET6 ->
                address(IntStream.range(0, GROUPS)
                        .map(i -> (int) value.bigEndian(2))
                        .toArray());
        };
    }

    /** The first longest run of zeros is left out, even a run of one. */
    private static String address(int[] groups) {
        int gap = 0;
        int gapLength = 0;
        for (int start = 0, end = 0; start < GROUPS; start = ++end) {
            while (end < GROUPS && groups[end] == 0) {
                end++;
            }
            if (end - start > gapLength) {
                gap = start;
                gapLength = end - start;
            }
        }
        if (gap == 0 && (gapLength == 6 || (gapLength == 5 && groups[5] == 0xFFFF))) {
            return (gapLength == 6 ? "::" : "::ffff:") + dotted((long) groups[6] << 16 | groups[7]);
        }
        return gapLength == 0
                ? hex(groups, 0, GROUPS)
                : hex(groups, 0, gap) + "::" + hex(groups, gap + gapLength, GROUPS);
    }

    private static String hex(int[] groups, int from, int to) {
        return Arrays.stream(groups, from, to).mapToObj(Integer::toHexString).collect(Collectors.joining(":"));
    }

    private static String dotted(long address) {
        return (address >> 24) + "." + (address >> 16 & 0xFF) + "." + (address >> 8 & 0xFF) + "." + (address & 0xFF);
    }
}
