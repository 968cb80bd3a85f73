package dev.cistern.reader.postgres.schema.ddl;

import static dev.cistern.support.sql.SqlTokens.quote;
import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.reader.postgres.connection.PostgresSession;
import dev.cistern.reader.postgres.schema.NamedOid;
import dev.cistern.reader.postgres.schema.PostgresCatalogue;
import dev.cistern.reader.postgres.schema.PublishedColumns;
import dev.cistern.reader.postgres.schema.Relation;
import dev.cistern.reader.postgres.schema.ddl.TableStructure.Member;
import dev.cistern.reader.postgres.schema.ddl.TableStructure.MissingValue;
import dev.cistern.reader.postgres.schema.ddl.TableStructure.NumberedColumn;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Reads {@link TableStructure}s from the catalogue, on the capture thread. No method locks or reads a table, except
 * {@link #hasNoRowsIn}.
 */
public record StructureQueries(PostgresSession session, String database, PublishedColumns published) {
    /** Every DDL statement writes one of these catalogue rows, which gives that row a new xmin. */
    private static final String FINGERPRINTS = PostgresCatalogue.WITH_PARTITION_TREE.formatted("<> 't'") + """
            , versions (oid, version) AS (
              SELECT tree.root, concat_ws(' ', c.oid, c.xmin, i.xmin) FROM tree JOIN pg_class c ON c.oid = tree.oid
                LEFT JOIN pg_inherits i ON i.inhrelid = c.oid
              UNION ALL SELECT attrelid, attnum || ' ' || xmin::text FROM pg_attribute WHERE attnum > 0 AND attrelid >= 16384
              UNION ALL SELECT indrelid, 'key ' || xmin::text FROM pg_index WHERE indisprimary OR indisreplident
              UNION ALL SELECT prrelid, oid::text FROM pg_publication_rel
            ), shared (version) AS (
              SELECT oid || ' ' || xmin::text FROM pg_enum
              UNION ALL SELECT a.attnum || ' ' || a.xmin::text FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid AND c.relkind = 'c'
              UNION ALL SELECT p.xmin::text FROM pg_publication p WHERE %s)
            SELECT c.oid, n.nspname, c.relname,
                   concat_ws(' ', own.hash, n.xmin, (SELECT sum(hashtextextended(version, 0)) FROM shared))
            FROM (SELECT oid, sum(hashtextextended(version, 0)) AS hash FROM versions GROUP BY 1) own
            JOIN pg_class c ON c.oid = own.oid AND c.relkind IN ('r', 'p') AND NOT c.relispartition AND c.relpersistence <> 't' AND c.oid >= 16384
            JOIN pg_namespace n ON n.oid = c.relnamespace AND n.nspname <> 'information_schema'""";

    private static final String WITH_TREE =
            PostgresCatalogue.WITH_PARTITION_TREE.formatted("<> 't' AND oid = ANY (?::oid[])");

    /**
     * ATTACH PARTITION updates the rows of all columns in {@code pg_attribute}, but not that of the system column -1.
     * If one of them is still from the command that created the table, the table was created as a partition.
     */
    private static final String MEMBERS = WITH_TREE + """
            SELECT tree.root, c.oid, n.nspname, c.relname, c.relnatts, coalesce(nullif(c.relfilenode, 0), c.oid),
                   (SELECT xmin::text::bigint FROM pg_inherits WHERE inhrelid = c.oid AND c.relispartition),
                   c.relispartition AND EXISTS (
                     SELECT FROM pg_attribute a JOIN pg_attribute s ON s.attrelid = a.attrelid AND s.attnum = -1
                     WHERE a.attrelid = c.oid AND a.attnum > 0 AND a.xmin = s.xmin AND a.cmin = s.cmin),
              coalesce((
                SELECT a.attnum || ' ' || pg_get_expr(c.relpartbound, 0)
                FROM pg_inherits i JOIN pg_partitioned_table p ON p.partrelid = i.inhparent AND p.partnatts = 1
                JOIN pg_opclass o ON o.oid = p.partclass[0] AND o.opcdefault
                JOIN pg_attribute a ON a.attrelid = p.partrelid AND a.attnum = p.partattrs[0]
                WHERE i.inhrelid = c.oid AND i.inhparent = tree.root
                  AND a.atttypid = ANY ('{int2,int4,int8,date,timestamp,timestamptz}'::regtype[])), '')
            FROM tree JOIN pg_class c ON c.oid = tree.oid JOIN pg_namespace n ON n.oid = c.relnamespace
            ORDER BY c.relispartition""";

    /** Only the partitions that hold rows have a missing value. */
    private static final String MISSING_VALUES = WITH_TREE + """
            SELECT tree.root, a.attname, min(value), bool_and(a.atthasmissing) AND count(DISTINCT value) = 1
            FROM tree JOIN pg_class c ON c.oid = tree.oid AND c.relkind = 'r'
            JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0, array_to_string(a.attmissingval, '') value
            GROUP BY 1, 2 HAVING bool_or(a.atthasmissing)""";

    private static final String COLUMNS = """
            SELECT c.oid, a.attnum, a.attname, a.atttypid, a.atttypmod, a.xmin::text::bigint,
                   (SELECT a.attnum = ANY ((x.indkey::int2[])[0:x.indnkeyatts - 1]) FROM pg_index x
                    WHERE x.indrelid = c.oid AND (x.indisprimary OR x.indisreplident) AND x.indimmediate
                    ORDER BY x.indisreplident DESC LIMIT 1)
            FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
            WHERE c.oid = ANY (?::oid[]) AND c.relpersistence = 'p' AND %s ORDER BY 1, 2""";

    private static final String LABELS = """
            WITH RECURSIVE used (root, type) AS (
              SELECT attrelid, atttypid FROM pg_attribute WHERE attrelid = ANY (?::oid[]) AND attnum > 0 AND atttypid >= 16384
              UNION SELECT used.root, part.type FROM used JOIN pg_type t ON t.oid = used.type, LATERAL (
                SELECT t.typelem UNION ALL SELECT t.typbasetype
                UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0) part (type)
              WHERE part.type >= 16384)
            SELECT used.root, e.oid, e.enumlabel::text FROM used JOIN pg_enum e ON e.enumtypid = used.type
            UNION ALL
            SELECT used.root, t.oid, string_agg(a.attnum::text, ' ' ORDER BY a.attnum) FROM used JOIN pg_type t ON t.oid = used.type
            JOIN pg_attribute a ON a.attrelid = t.typrelid AND a.attnum > 0 AND NOT a.attisdropped GROUP BY 1, 2""";

    /** A transaction keeps its locks until its commit is visible. */
    private static final String WRITERS = """
            SELECT FROM pg_locks WHERE relation = ANY (?::oid[]) AND mode = 'RowExclusiveLock'
               AND database = (SELECT oid FROM pg_database WHERE datname = current_database())""";

    /** The parts of one structure, while its rows arrive. */
    private static final class Parts {
        final TableId id;
        final int lastNumber;
        final List<NumberedColumn> columns = new ArrayList<>();
        final List<String> key = new ArrayList<>();
        final Map<String, MissingValue> missing = new HashMap<>();
        final SortedMap<Long, Member> members = new TreeMap<>();
        final SortedMap<Long, String> labels = new TreeMap<>();

        Parts(TableId id, int lastNumber) {
            this.id = id;
            this.lastNumber = lastNumber;
        }

        void addColumn(ResultSet row) throws SQLException {
            String name = row.getString(3);
            Relation.Attribute attribute = new Relation.Attribute(name, row.getLong(4), row.getInt(5));
            columns.add(new NumberedColumn(
                    row.getInt(2), attribute, row.getLong(6), missing.getOrDefault(name, MissingValue.NULL)));
            if (row.getBoolean(7)) {
                key.add(name);
            }
        }
    }

    /** For each table that is not a partition, a text that changes whenever its structure does. */
    Map<NamedOid, String> fingerprints() {
        Map<NamedOid, String> fingerprints = new LinkedHashMap<>();
        session.forEachRow(
                FINGERPRINTS.formatted(published.isOwn()),
                row -> fingerprints.put(new NamedOid(row.getLong(1), nameIn(row, 2)), row.getString(4)));
        return fingerprints;
    }

    /** Empty if the table has been dropped, or has become a partition. */
    Optional<TableStructure> read(long oid) {
        return read(List.of(oid)).stream().findFirst();
    }

    /** Reads the tables that still exist. A table whose changes are not sent may have no columns. */
    List<TableStructure> read(Collection<Long> tables) {
        return tables.isEmpty() ? List.of() : session.inOneSnapshot(() -> readParts(tables));
    }

    /** Whether the stream sends this partition under its own name, because a publication does not use the root's. */
    boolean isSentAsPartition(long oid) {
        String query =
                "SELECT FROM pg_class c, pg_publication p WHERE c.oid = ?::oid AND c.relispartition AND NOT p.pubviaroot AND "
                        + published.isOwn();
        return session.queryFirst(query, row -> true, oid).isPresent();
    }

    boolean mayHoldRows(long oid) {
        return PostgresCatalogue.mayHoldRows(session, oid);
    }

    /**
     * Whether a table now has no row in a range. Only the partitions that cover the range are read, and after a drop that
     * is at most the default partition. False if the query fails.
     *
     * @param mayCover the oids of the partitions that may cover the range. The stream can have shown a row in one of them
     *     whose commit is not visible yet, so the answer is false while any of them has a writer.
     */
    boolean hasNoRowsIn(TableStructure table, PartitionRange range, Collection<Long> mayCover) {
        try {
            return session.queryFirst(WRITERS, row -> true, asArray(mayCover)).isEmpty()
                    && table.columnName(range.columnNumber())
                            .filter(column -> session.queryFirst(
                                            "SELECT FROM " + quote(table.id()) + " WHERE "
                                                    + range.conditionOn(quote(column))
                                                    + " UNION ALL SELECT WHERE row_security_active(?::oid) LIMIT 1",
                                            row -> true,
                                            table.oid())
                                    .isEmpty())
                            .isPresent();
        } catch (CisternException e) {
            return false;
        }
    }

    private List<TableStructure> readParts(Collection<Long> tables) {
        Map<Long, Parts> found = new LinkedHashMap<>();
        session.forEachRow(
                MEMBERS,
                row -> {
                    found.putIfAbsent(row.getLong(1), new Parts(nameIn(row, 3), row.getInt(5)));
                    partsOf(row, found)
                            .members
                            .put(
                                    row.getLong(2),
                                    new Member(row.getLong(6), row.getLong(7), row.getBoolean(8), row.getString(9)));
                },
                asArray(tables));
        Object oids = asArray(found.keySet());
        session.forEachRow(
                MISSING_VALUES,
                row -> partsOf(row, found)
                        .missing
                        .put(row.getString(2), new MissingValue(row.getBoolean(4), row.getString(3))),
                oids);
        session.forEachRow(
                COLUMNS.formatted(published.isSent()),
                row -> partsOf(row, found).addColumn(row),
                oids);
        session.forEachRow(LABELS, row -> partsOf(row, found).labels.put(row.getLong(2), row.getString(3)), oids);
        List<TableStructure> structures = new ArrayList<>();
        found.forEach((oid, parts) -> structures.add(new TableStructure(
                oid, parts.id, parts.columns, parts.lastNumber, parts.key, parts.members, parts.labels)));
        return structures;
    }

    private TableId nameIn(ResultSet row, int schemaColumn) throws SQLException {
        return new TableId(database, row.getString(schemaColumn), row.getString(schemaColumn + 1));
    }

    private static Parts partsOf(ResultSet row, Map<Long, Parts> found) throws SQLException {
        return requireNonNull(found.get(row.getLong(1)));
    }

    /** The type is Object so that varargs do not spread the array. */
    private static Object asArray(Collection<Long> oids) {
        return oids.stream().mapToLong(Long::longValue).toArray();
    }
}
