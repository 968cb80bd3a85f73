package dev.cistern.reader.postgres.snapshot;

import static dev.cistern.support.sql.SqlTokens.quote;

import dev.cistern.api.model.TableId;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.postgres.connection.PostgresSession;
import dev.cistern.reader.postgres.schema.Relation;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A table as the stream would describe it now, with what a query needs to return the same rows and columns as the
 * stream.
 *
 * @param rowFilter the condition under which the publications send a row
 * @param keyParts the columns of the replica identity's index, or else of the primary key
 */
record PublishedTable(Relation relation, boolean partitioned, String rowFilter, List<KeyPart> keyParts) {
    /**
     * A column of the key.
     *
     * @param operators the schema of the type's comparison operators, which for an extension's type is outside the
     *     search path
     */
    record KeyPart(String name, String type, long collation, String operators) {
        /** Returns SQL that compares a column with a text expression, which is cast to the column's type. */
        String compare(String column, String operator, String text) {
            return column + " OPERATOR(" + operators + "." + operator + ") " + text + "::" + type;
        }
    }

    private static final int FILTERS_SINCE = 15;
    private static final int GENERATED_COLUMNS_SINCE = 18;

    private static final String TABLE = """
            SELECT c.oid, c.relkind = 'p', c.relreplident = 'f' FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE n.nspname = ? AND c.relname = ? AND c.relkind IN ('r', 'p') AND NOT c.relispartition""";

    private static final String KEY = """
            SELECT a.attname, format_type(a.atttypid, a.atttypmod), a.attcollation, o.opcnamespace::regnamespace::text
            FROM (SELECT * FROM pg_index WHERE indrelid = ?::oid AND (indisprimary OR indisreplident) AND indimmediate
                  ORDER BY indisreplident DESC LIMIT 1) x
            CROSS JOIN generate_series(0, x.indnkeyatts - 1) place
            JOIN pg_attribute a ON a.attrelid = x.indrelid AND a.attnum = x.indkey[place]
            JOIN pg_opclass o ON o.oid = x.indclass[place] ORDER BY place""";

    /**
     * Selects the publications that send the table {@code c}, each with its {@code pg_publication_rel} row if it has
     * one.
     */
    private static final String PUBLISHED_BY = """
            pg_publication p LEFT JOIN pg_publication_rel r ON r.prpubid = p.oid AND r.prrelid = c.oid
            WHERE p.pubname = ANY (?) AND (r.oid IS NOT NULL OR p.puballtables OR EXISTS (
              SELECT FROM pg_publication_namespace WHERE pnpubid = p.oid AND pnnspid = c.relnamespace))""";

    private static final String COLUMNS = """
            SELECT a.attname, a.atttypid, a.atttypmod FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid
            WHERE c.oid = ?::oid AND a.attnum > 0 AND NOT a.attisdropped AND %s ORDER BY a.attnum""";

    private static final String FILTERS =
            "SELECT f.* FROM pg_class c, LATERAL (SELECT coalesce(pg_get_expr(r.prqual, c.oid), 'true') FROM "
                    + PUBLISHED_BY + ") f WHERE c.oid = ?::oid ORDER BY 1";

    static Optional<PublishedTable> find(PostgresSession session, StreamOptions options, TableId table) {
        record Found(long oid, boolean partitioned, boolean fullIdentity) {}
        JdbcSession.RowReader<Found> readTable = row -> new Found(row.getLong(1), row.getBoolean(2), row.getBoolean(3));
        Found found = session.queryFirst(TABLE, readTable, table.namespace(), table.table())
                .orElse(null);
        if (found == null) {
            return Optional.empty();
        }
        List<Relation.Attribute> columns = attributes(session, options, found.oid);
        String filter = rowFilter(session, options, found.oid);
        List<KeyPart> key = session.queryRows(
                KEY,
                row -> new KeyPart(row.getString(1), row.getString(2), row.getLong(3), row.getString(4)),
                found.oid);
        Relation relation =
                new Relation((int) found.oid, table.namespace(), table.table(), found.fullIdentity, columns, Set.of());
        return Optional.of(new PublishedTable(relation, found.partitioned, filter, key));
    }

    long oid() {
        return Integer.toUnsignedLong(relation.oid());
    }

    /**
     * The table's name for FROM. It has ONLY unless the table is partitioned, since the stream sends the rows of
     * inheritance children under their own names.
     */
    String fromClause() {
        return (partitioned ? "" : "ONLY ") + quote(relation.schema()) + "." + quote(relation.name());
    }

    private static List<Relation.Attribute> attributes(PostgresSession session, StreamOptions options, long oid) {
        JdbcSession.RowReader<Relation.Attribute> reader =
                row -> new Relation.Attribute(row.getString(1), row.getLong(2), row.getInt(3));
        if (options.version() < FILTERS_SINCE) {
            return session.queryRows(COLUMNS.formatted("a.attgenerated = ''"), reader, oid);
        }
        String generated =
                options.version() < GENERATED_COLUMNS_SINCE ? "" : " OR (a.attgenerated = 's' AND p.pubgencols = 's')";
        String sent = "EXISTS (SELECT FROM " + PUBLISHED_BY
                + " AND coalesce(a.attnum = ANY (r.prattrs::int2[]), a.attgenerated = ''" + generated + "))";
        return session.queryRows(COLUMNS.formatted(sent), reader, oid, namesIn(options));
    }

    private static String rowFilter(PostgresSession session, StreamOptions options, long oid) {
        List<String> filters = options.version() < FILTERS_SINCE
                ? List.of()
                : session.queryRows(FILTERS, row -> row.getString(1), namesIn(options), oid);
        return filters.isEmpty() ? "true" : "(" + String.join(" OR ", filters) + ")";
    }

    private static Object namesIn(StreamOptions options) {
        return options.publications().toArray(String[]::new);
    }
}
