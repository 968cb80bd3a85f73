package dev.cistern.sink.jdbc.tables;

import java.util.stream.Stream;

/** What becomes of rows that the sink may not have written, when the source's table does not have them. */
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
