package dev.cistern.api.model;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The kinds of record in a log. */
public enum Op {
    BEGIN(1),
    COMMIT(2),
    INSERT(3),
    UPDATE(4),
    DELETE(5),
    TRUNCATE(6),
    DDL(7),
    /** A change that the source logged as SQL text. */
    STATEMENT(8),
    SNAPSHOT_BEGIN(9),
    /** An existing row that a snapshot has read. */
    READ(10),
    SNAPSHOT_END(11),
    /** Marks a point in the log at which changes may be missing. */
    GAP(12),
    /** A message that an application wrote into the source's log. It belongs to no table. */
    MESSAGE(13);

    private static final List<Op> BY_CODE =
            Stream.of(values()).sorted(Comparator.comparingInt(Op::code)).toList();

    private final int code;

    Op(int code) {
        this.code = code;
    }

    public static Op of(int code) {
        return BY_CODE.get(code - 1);
    }

    /** Returns the code that is stored as the first byte of an encoded record. */
    public int code() {
        return code;
    }

    /** Returns the name that consumers see, such as {@code snapshot-begin}. */
    public String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Returns whether this is an insert, an update or a delete. */
    public boolean changesRow() {
        return this == INSERT || hasBefore();
    }

    public boolean hasBefore() {
        return this == UPDATE || this == DELETE;
    }

    public boolean hasAfter() {
        return this == INSERT || this == UPDATE || this == READ;
    }
}
