package dev.cistern.reader.postgres.schema.publication;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * How a table belongs to the store's publications.
 *
 * @param entries the oids of the catalogue's rows that publish it; dropping the table from a publication and adding it again
 *     makes a new one
 * @param interrupted whether it was captured once and is not now, so that even an empty table may differ from its copies
 */
record Membership(Coverage coverage, Set<Long> entries, boolean interrupted) {
    static final Membership NONE = of(Coverage.NONE);

    private static final String INTERRUPTED = "interrupted";

    static Membership of(Coverage coverage) {
        return new Membership(coverage, Set.of(), false);
    }

    static Membership decode(byte[] stored) {
        List<String> words = List.of(new String(stored, UTF_8).split(" ", -1));
        return new Membership(
                Coverage.valueOf(words.get(0)),
                words.stream()
                        .skip(1)
                        .filter(word -> !word.equals(INTERRUPTED))
                        .map(Long::valueOf)
                        .collect(Collectors.toSet()),
                words.contains(INTERRUPTED));
    }

    byte[] encode() {
        return (coverage
                        + entries.stream().map(oid -> " " + oid).collect(Collectors.joining())
                        + (interrupted ? " " + INTERRUPTED : ""))
                .getBytes(UTF_8);
    }
}
