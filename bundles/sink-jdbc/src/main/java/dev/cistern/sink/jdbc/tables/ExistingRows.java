package dev.cistern.sink.jdbc.tables;

import java.util.stream.Stream;

/**
 * The setting {@code existing.rows}: what happens to rows that the source lacks, in a table that the sink did not
 * create.
 */
public enum ExistingRows {
    STOP,
    KEEP,
    DELETE;

    public static ExistingRows parse(String text) {
        return Stream.of(values())
                .filter(choice -> choice.name().equalsIgnoreCase(text))
                .findAny()
                .orElseThrow(() -> new IllegalArgumentException("stop, keep or delete"));
    }
}
