package dev.cistern.itests.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.StoreClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/**
 * The result of replaying the changes of {@code bench.t} and checking them against SELECT. The check keeps only a hash
 * per row, so that millions of rows fit in memory.
 *
 * @param checksum the checksum of the whole response, which every other run must reproduce
 * @param digest a digest of the changes' order, ops and keys, and of the reads' keys, computed as the Debezium peer computes it
 */
record Replay(long checksum, long digest) {
    private static final List<String> OPS = List.of("insert", "update", "delete", "read");
    private static final int IDS_PER_QUERY = 100_000;
    private static final String ROWS_AS_JSON = """
            SELECT id, CONCAT('"id":', id, ',"k":', k, ',"c":"', c, '","pad":"', pad, '","amount":"', amount,
            '","ts":"', REPLACE(CONCAT(ts), ' ', 'T'), '"') FROM bench.t WHERE id >= %d AND id < %d""";

    /** Replays the store's log and compares it with the source. Every id must be less than {@code idBound}. */
    static Replay check(StoreClient store, Database source, long idBound) {
        long[] hashes = new long[Math.toIntExact(idBound)];
        Replay replay = Await.unchecked(() -> read(store, hashes));
        for (int from = 0; from < hashes.length; from += IDS_PER_QUERY) {
            for (List<String> row : source.query(ROWS_AS_JSON.formatted(from, from + IDS_PER_QUERY))) {
                int id = Integer.parseInt(row.get(0));
                require(hashes[id] == hash(row.get(1)), "The replay differs from SELECT", row);
                hashes[id] = 0;
            }
        }
        require(
                LongStream.of(hashes).allMatch(hash -> hash == 0),
                "The replay has more rows than SELECT",
                store.path());
        return replay;
    }

    static void require(boolean condition, String problem, Object subject) {
        if (!condition) {
            throw new IllegalStateException(problem + ": " + subject);
        }
    }

    /** Returns the text between the first occurrence of {@code start} and the next {@code end}. */
    static String between(String line, String start, char end) {
        int from = line.indexOf(start) + start.length();
        return line.substring(from, line.indexOf(end, from));
    }

    private static Replay read(StoreClient store, long[] hashes) throws IOException {
        CheckedInputStream in = new CheckedInputStream(PlainHttp.records(store, "from=0"), new CRC32C());
        long digest = 0;
        try (BufferedReader lines = new BufferedReader(new InputStreamReader(in, ISO_8859_1), 1 << 16)) {
            long offset = 0;
            for (String line = lines.readLine(); !line.startsWith("{\"op\":\"end\""); line = lines.readLine()) {
                require(line.startsWith("{\"offset\":" + offset++ + ","), "An offset is out of order", line);
                int op = OPS.indexOf(between(line, "\"op\":\"", '"'));
                if (op >= 0) {
                    int id = Integer.parseInt(between(line, "\"key\":{\"id\":", '}'));
                    require(
                            (hashes[id] == 0) == (op == 0 || op == 3),
                            "A change does not fit the rows before it",
                            line);
                    hashes[id] = op == 2 ? 0 : hash(between(line, "\"after\":{", '}'));
                    digest = op == 3 ? digest + (long) id * id : digest * 31 + (long) id * OPS.size() + op;
                }
            }
        }
        return new Replay(in.getChecksum().getValue(), digest);
    }

    /** Returns a hash that is never 0, because 0 marks an absent row. */
    private static long hash(String row) {
        CRC32C crc = new CRC32C();
        crc.update(row.getBytes(ISO_8859_1));
        return (long) row.length() << 32 | crc.getValue();
    }
}
