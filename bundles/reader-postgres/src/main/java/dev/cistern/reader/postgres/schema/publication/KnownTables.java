package dev.cistern.reader.postgres.schema.publication;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.reader.ReaderState;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongPredicate;

/**
 * Tells a table that was just created from one that was just included. The reader's state has the oids of all known
 * tables in one value, as differences in ascending order, because a database can have thousands that no store captures.
 */
record KnownTables(ReaderState state) {
    private static final String KEY = "tables.known";

    /** Whether an oid is that of a new table. No table is new until the known ones have been stored. */
    LongPredicate newTables() {
        return state.get(KEY)
                .map(KnownTables::decode)
                .<LongPredicate>map(known -> oid -> !known.contains(oid))
                .orElse(oid -> false);
    }

    void store(Set<Long> oids) {
        ByteWriter out = new ByteWriter();
        long previous = 0;
        for (long oid : new TreeSet<>(oids)) {
            out.putVarLong(oid - previous);
            previous = oid;
        }
        byte[] encoded = out.toByteArray();
        if (!Arrays.equals(encoded, state.get(KEY).orElse(null))) {
            state.put(KEY, encoded);
        }
    }

    private static Set<Long> decode(byte[] stored) {
        Set<Long> oids = new HashSet<>();
        long oid = 0;
        for (ByteReader in = new ByteReader(stored); in.hasRemaining(); ) {
            oid += in.varLong();
            oids.add(oid);
        }
        return oids;
    }
}
