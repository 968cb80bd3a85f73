package dev.cistern.client;

import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The kinds of record. Later releases may add some. */
public enum Op {
    BEGIN,
    COMMIT,
    INSERT,
    UPDATE,
    DELETE,
    TRUNCATE,
    DDL,
    /** A change that the source logged as SQL. */
    STATEMENT,
    SNAPSHOT_BEGIN,
    /** An existing row, copied by a snapshot. */
    READ,
    SNAPSHOT_END,
    /** Changes may be missing here. It comes only in a {@link GapException}. */
    GAP,
    /** One that this release of the client does not know. */
    OTHER;

    private static final Map<String, Op> BY_LABEL = Stream.of(values())
            .collect(Collectors.toMap(op -> op.name().toLowerCase(Locale.ROOT).replace('_', '-'), Function.identity()));

    static Op of(String label) {
        return BY_LABEL.getOrDefault(label, OTHER);
    }
}
