package dev.cistern.client;

import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The kinds of record. Later versions of Cistern may add more. */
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
    /** An existing row that a snapshot has read. */
    READ,
    SNAPSHOT_END,
    /** Changes may be missing here. Such a record is delivered only inside a {@link GapException}. */
    GAP,
    /** One of PostgreSQL's logical messages, with the fields {@code prefix} and {@code content}. */
    MESSAGE,
    /** A kind that this version of the client does not know. */
    OTHER;

    private static final Map<String, Op> BY_LABEL = Stream.of(values())
            .collect(Collectors.toMap(op -> op.name().toLowerCase(Locale.ROOT).replace('_', '-'), Function.identity()));

    static Op of(String label) {
        return BY_LABEL.getOrDefault(label, OTHER);
    }
}
