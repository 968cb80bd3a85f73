package dev.cistern.reader.postgres.schema.publication;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A table's membership in the store's publications. It is stored as words separated by spaces: the coverage, the
 * entries, and last the word "interrupted" if that flag is set.
 *
 * @param entries the oids of the catalogue rows that publish the table; removing the table and adding it again gives a
 *     new oid
 * @param interrupted whether capture of the table has stopped since it began, so that a gap is due even if the table is
 *     empty
 */
record Membership(Coverage coverage, Set<Long> entries, boolean interrupted) {
    static final Membership NONE = of(Coverage.NONE);

    static final Membership INTERRUPTED = new Membership(Coverage.NONE, Set.of(), true);

    private static final String INTERRUPTED_WORD = "interrupted";

    static Membership of(Coverage coverage) {
        return new Membership(coverage, Set.of(), false);
    }

    static Membership decode(byte[] stored) {
        List<String> words = List.of(new String(stored, UTF_8).split(" ", -1));
        boolean interrupted = words.contains(INTERRUPTED_WORD);
        List<String> oids = words.subList(1, words.size() - (interrupted ? 1 : 0));
        Set<Long> entries = oids.stream().map(Long::valueOf).collect(Collectors.toSet());
        return new Membership(Coverage.valueOf(words.get(0)), entries, interrupted);
    }

    byte[] encode() {
        String oids = entries.stream().map(oid -> " " + oid).collect(Collectors.joining());
        return (coverage + oids + (interrupted ? " " + INTERRUPTED_WORD : "")).getBytes(UTF_8);
    }
}
