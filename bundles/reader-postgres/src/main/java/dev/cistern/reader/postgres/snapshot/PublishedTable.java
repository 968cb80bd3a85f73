package dev.cistern.reader.postgres.snapshot;

import static dev.cistern.support.sql.SqlTokens.quote;

import dev.cistern.api.model.TableId;
import dev.cistern.reader.postgres.connection.PostgresSession;
import dev.cistern.reader.postgres.schema.PublishedColumns;
import dev.cistern.reader.postgres.schema.Relation;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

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

    /** Each read of a snapshot repeats this, so it is one query and one round trip. */
    private static final String DESCRIPTION = """
            SELECT c.oid, c.relkind = 'p', c.relreplident = 'f',
              ARRAY(SELECT ARRAY[a.attname::text, a.atttypid::text, a.atttypmod::text] FROM pg_attribute a
                    WHERE a.attrelid = c.oid AND %s ORDER BY a.attnum),
              ARRAY(SELECT ARRAY[a.attname::text, format_type(a.atttypid, a.atttypmod), a.attcollation::text,
                                 o.opcnamespace::regnamespace::text]
                    FROM (SELECT * FROM pg_index WHERE indrelid = c.oid AND (indisprimary OR indisreplident) AND indimmediate
                          ORDER BY indisreplident DESC LIMIT 1) x
                    CROSS JOIN generate_series(0, x.indnkeyatts - 1) place
                    JOIN pg_attribute a ON a.attrelid = x.indrelid AND a.attnum = x.indkey[place]
                    JOIN pg_opclass o ON o.oid = x.indclass[place] ORDER BY place),
              ARRAY(%s)
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE n.nspname = ? AND c.relname = ? AND c.relkind IN ('r', 'p') AND NOT c.relispartition""";

    static Optional<PublishedTable> find(PostgresSession session, StreamOptions options, TableId table) {
        PublishedColumns published = options.published();
        String filters = published.version() < PublishedColumns.FILTERS_SINCE
                ? "SELECT ''::text WHERE false"
                : "SELECT coalesce(pg_get_expr(r.prqual, c.oid), 'true') FROM " + published.publicationsOfTable()
                        + " ORDER BY 1";
        return session.queryFirst(
                DESCRIPTION.formatted(published.isSent(), filters),
                row -> read(table, row),
                table.namespace(),
                table.table());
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

    private static PublishedTable read(TableId table, ResultSet row) throws SQLException {
        List<Relation.Attribute> columns = tuplesOf(row.getArray(4))
                .map(column ->
                        new Relation.Attribute(column[0], Long.parseLong(column[1]), Integer.parseInt(column[2])))
                .toList();
        List<KeyPart> key = tuplesOf(row.getArray(5))
                .map(part -> new KeyPart(part[0], part[1], Long.parseLong(part[2]), part[3]))
                .toList();
        String[] filters = (String[]) row.getArray(6).getArray();
        return new PublishedTable(
                new Relation(
                        (int) row.getLong(1), table.namespace(), table.table(), row.getBoolean(3), columns, Set.of()),
                row.getBoolean(2),
                filters.length == 0 ? "true" : "(" + String.join(" OR ", filters) + ")",
                key);
    }

    /** An empty array has no second dimension, so it cannot be cast as a whole. */
    private static Stream<String[]> tuplesOf(Array array) throws SQLException {
        return Stream.of((Object[]) array.getArray()).map(String[].class::cast);
    }
}
