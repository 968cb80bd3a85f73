package dev.cistern.mysql.sql;

import dev.cistern.api.bytes.ByteReader;
import java.util.Arrays;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The types that MariaDB logs as a fixed-size BINARY but displays as text. */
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

    /** Formats a value's bytes as SELECT displays them. */
    public String format(ByteReader value) {
        return switch (this) {
            case UUID -> new java.util.UUID(value.bigEndian(8), value.bigEndian(8)).toString();
            case INET4 -> formatIpv4(value.bigEndian(4));
            case INET6 ->
                formatIpv6(IntStream.range(0, GROUPS)
                        .map(i -> (int) value.bigEndian(2))
                        .toArray());
        };
    }

    /** Abbreviates the first of the longest runs of zero groups, as MariaDB does even for a run of one group. */
    private static String formatIpv6(int[] groups) {
        int zerosStart = 0;
        int zerosLength = 0;
        for (int start = 0, end = 0; start < GROUPS; start = ++end) {
            while (end < GROUPS && groups[end] == 0) {
                end++;
            }
            if (end - start > zerosLength) {
                zerosStart = start;
                zerosLength = end - start;
            }
        }
        if (zerosStart == 0 && (zerosLength == 6 || (zerosLength == 5 && groups[5] == 0xFFFF))) {
            return (zerosLength == 6 ? "::" : "::ffff:") + formatIpv4((long) groups[6] << 16 | groups[7]);
        }
        return zerosLength == 0
                ? hex(groups, 0, GROUPS)
                : hex(groups, 0, zerosStart) + "::" + hex(groups, zerosStart + zerosLength, GROUPS);
    }

    private static String hex(int[] groups, int from, int to) {
        return Arrays.stream(groups, from, to).mapToObj(Integer::toHexString).collect(Collectors.joining(":"));
    }

    private static String formatIpv4(long address) {
        return (address >> 24) + "." + (address >> 16 & 0xFF) + "." + (address >> 8 & 0xFF) + "." + (address & 0xFF);
    }
}
