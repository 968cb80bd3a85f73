package dev.cistern.reader.postgres.snapshot;

import static dev.cistern.support.sql.SqlTokens.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.reader.postgres.connection.PostgresSession;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot's resume key in the database's own encoding, as hexadecimal digits. Multibyte encodings such as EUC_JP
 * have two codes for some characters. A key that is converted to UTF-8 and back can therefore change, and the next
 * chunk would skip rows. Only the snapshot thread uses this class.
 */
final class EncodedKey {
    private static final String ENCODING = "current_setting('server_encoding')";

    /** Replaces the hexadecimal digits if two rows have the same key in UTF-8. */
    private static final byte[] COLLISION_MARKER = {'!'};

    private final PublishedTable table;
    private byte[] resumeKey = {};

    private EncodedKey(PublishedTable table) {
        this.table = table;
    }

    /** Returns null if every key survives the conversion to UTF-8 and back. */
    static @Nullable EncodedKey ifNeeded(PostgresSession session, PublishedTable table) {
        String query = "SELECT pg_encoding_max_length(pg_char_to_encoding(%1$s)) > 1 AND %1$s <> 'UTF8'";
        boolean text = table.keyParts().stream().anyMatch(part -> part.collation() != 0);
        return text && session.queryOne(query.formatted(ENCODING), row -> row.getBoolean(1))
                ? new EncodedKey(table)
                : null;
    }

    /**
     * The expression for the encoded key. It must be the first column of a query in which the table's alias is
     * {@code t}.
     */
    String column() {
        String digits =
                joinKeyParts(", ", (name, part) -> "encode(convert_to(t." + name + "::text, " + ENCODING + "), 'hex')");
        String survives = joinKeyParts(" AND ", (name, part) -> part.compare("t." + name, "=", roundTrip(name)));
        String twin = joinKeyParts(" AND ", (name, part) -> part.compare("twin." + name, "=", roundTrip(name)));
        return "CASE WHEN " + survives + " OR (SELECT true FROM " + table.fromClause() + " twin WHERE " + twin
                + ") IS NULL THEN concat_ws(',', " + digits + ") ELSE '!' END AS \"cistern place\"";
    }

    /** Consumes the encoded key at the start of a line. */
    void read(ByteReader line) {
        if (line.take(COLLISION_MARKER)) {
            throw CisternException.fatal(
                    "Two of its rows have keys that differ in the database's encoding and are equal in UTF-8",
                    "Change one of the keys, or exclude the table");
        }
        int start = line.position();
        while (!line.take('\t')) {
            line.skip(1);
        }
        resumeKey = Arrays.copyOfRange(line.array(), start, line.position() - 1);
    }

    void startAt(byte[] start) {
        resumeKey = start;
    }

    byte[] resumeKey() {
        return resumeKey;
    }

    /** An SQL expression for the text of each column of the resume key. */
    List<String> texts() {
        return Stream.of(new String(resumeKey, UTF_8).split(",", -1))
                .map(digits ->
                        "convert_from(decode(" + PostgresSession.quoteText(digits) + ", 'hex'), " + ENCODING + ")")
                .toList();
    }

    private static String roundTrip(String name) {
        return "convert_from(convert_to(t." + name + "::text, 'UTF8'), 'UTF8')";
    }

    private String joinKeyParts(String separator, BiFunction<String, PublishedTable.KeyPart, String> expression) {
        return table.keyParts().stream()
                .map(part -> expression.apply(quote(part.name()), part))
                .collect(Collectors.joining(separator));
    }
}
