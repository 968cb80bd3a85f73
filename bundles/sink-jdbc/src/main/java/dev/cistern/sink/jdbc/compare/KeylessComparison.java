package dev.cistern.sink.jdbc.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.sink.Differences;
import dev.cistern.api.sink.Differences.Difference;
import dev.cistern.api.sink.Differences.Kind;
import dev.cistern.api.sink.SourceChunk;
import dev.cistern.sink.jdbc.dialect.TargetValues;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Compares a table without a key, by counting how often each side has each row. It holds a hash of 64 bits per row. */
record KeylessComparison(CanonicalRows target) {

    static Difference row(Kind kind) {
        return new Difference(kind, Map.of(), List.of(), null);
    }

    void run(SourceChunk chunk, Differences differences, Consumer<Difference> extras) throws SQLException {
        long[] hashes = sourceHashes(chunk).sorted().toArray();
        // A search for one hash always finds the same index among its copies.
        int[] unmatched = new int[hashes.length];
        Arrays.stream(hashes).forEach(hash -> unmatched[Arrays.binarySearch(hashes, hash)]++);
        target.read("TRUE", List.of(), row -> {
            int index = Arrays.binarySearch(hashes, hashOf(row));
            if (index >= 0 && unmatched[index] > 0) {
                unmatched[index]--;
            } else {
                extras.accept(row(Kind.EXTRA));
            }
        });
        for (int left = Arrays.stream(unmatched).sum(); left > 0; left--) {
            differences.add(row(Kind.MISSING));
        }
    }

    private LongStream sourceHashes(SourceChunk chunk) {
        LongStream.Builder hashes = LongStream.builder();
        target.allExpected(chunk, row -> {
            hashes.add(hashOf(row));
            return true;
        });
        return hashes.build();
    }

    private static long hashOf(List<Object> row) {
        StringBuilder text = new StringBuilder();
        for (Object value : row) {
            String printed = value.toString();
            text.append(value == TargetValues.NULL ? -1 : printed.length())
                    .append(':')
                    .append(printed);
        }
        UUID digest = UUID.nameUUIDFromBytes(text.toString().getBytes(UTF_8));
        return digest.getMostSignificantBits() ^ digest.getLeastSignificantBits();
    }
}
