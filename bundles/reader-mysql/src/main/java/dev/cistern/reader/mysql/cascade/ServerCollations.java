package dev.cistern.reader.mysql.cascade;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.rows.Collation;
import dev.cistern.binlog.connection.MySqlConnections;
import dev.cistern.binlog.connection.QueryConnection;
import dev.cistern.mysql.sql.Identifiers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares text as the server's collations do, by asking the server for sort keys. Not thread-safe. */
public final class ServerCollations {
    /** A connection that was idle for longer is replaced, before the server or a firewall drops it. */
    private static final long MAX_IDLE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final MySqlConnections server;

    /** The sort key of a space, for each collation that ignores trailing spaces. It is empty for any other collation. */
    private final Map<String, byte[]> paddings = new HashMap<>();

    private @Nullable QueryConnection connection;
    private long usedNanos;

    public ServerCollations(MySqlConnections server) {
        this.server = server;
    }

    /** Returns the comparison of rows whose columns have these collations. An empty name compares bytes. */
    public Collation of(List<String> collations) {
        return new Collation() {
            @Override
            public String name() {
                return String.join(",", collations);
            }

            @Override
            public List<byte[]> sortKeys(List<Row> values) {
                List<ByteWriter> keys =
                        values.stream().map(row -> new ByteWriter(64)).toList();
                for (int column = 0; column < collations.size() && !values.isEmpty(); column++) {
                    List<byte[]> parts = sortKeysOf(values, column, collations.get(column));
                    IntStream.range(0, keys.size()).forEach(row -> keys.get(row).putSized(parts.get(row)));
                }
                return keys.stream().map(ByteWriter::toByteArray).toList();
            }
        };
    }

    boolean ignoresTrailingSpaces(String collation) {
        return paddingOf(collation).length > 0;
    }

    private List<byte[]> sortKeysOf(List<Row> values, int column, String collation) {
        List<byte[]> texts = values.stream()
                .map(row ->
                        Arrays.copyOfRange(row.array(), row.offset(column), row.offset(column) + row.length(column)))
                .toList();
        if (collation.isEmpty()) {
            return texts;
        }
        // Spaces are removed from the text, because a key with several levels does not end in theirs. They are removed
        // from the key too, because other characters can weigh as much as a space.
        byte[] padding = paddingOf(collation);
        byte[] space = padding.length == 0 ? padding : new byte[] {' '};
        return select(texts.stream()
                        .map(text -> "WEIGHT_STRING(" + literal(withoutTrailing(space, text), collation) + ")")
                        .toList())
                .stream()
                .map(key -> withoutTrailing(padding, key))
                .toList();
    }

    private byte[] paddingOf(String collation) {
        return paddings.computeIfAbsent(collation, name -> {
            String space = literal(new byte[] {' '}, name);
            List<byte[]> result =
                    select(List.of(space + " = " + literal(new byte[0], name), "WEIGHT_STRING(" + space + ")"));
            return result.get(0)[0] == '1' ? result.get(1) : new byte[0];
        });
    }

    private List<byte[]> select(List<String> expressions) {
        if (connection == null || System.nanoTime() - usedNanos > MAX_IDLE_NANOS) {
            Optional.ofNullable(connection).ifPresent(QueryConnection::close);
            connection = server.openQueryConnection();
            connection.queryRows(
                    "SET character_set_results = binary, wait_timeout = 3600, sql_mode = '', sql_select_limit = 1");
        }
        usedNanos = System.nanoTime();
        List<byte[]> values = new ArrayList<>();
        connection.query(
                expressions.stream()
                        .map(expression -> expression + " k")
                        .collect(Collectors.joining(", ", "SELECT ", "")),
                row -> {
                    for (int i = 0; i < expressions.size(); i++) {
                        ByteReader value = row.isNull(i) ? new ByteReader() : row.value(i);
                        values.add(value.bytes(value.remaining()));
                    }
                    return true;
                });
        return values;
    }

    private static String literal(byte[] utf8, String collation) {
        return "CONVERT(_utf8mb4 X'" + HexFormat.of().formatHex(utf8) + "' USING "
                + Identifiers.quote(collation.split("_", 2)[0]) + ") COLLATE " + Identifiers.quote(collation);
    }

    private static byte[] withoutTrailing(byte[] unit, byte[] bytes) {
        int end = bytes.length;
        while (unit.length > 0
                && end >= unit.length
                && Arrays.equals(bytes, end - unit.length, end, unit, 0, unit.length)) {
            end -= unit.length;
        }
        return Arrays.copyOf(bytes, end);
    }
}
