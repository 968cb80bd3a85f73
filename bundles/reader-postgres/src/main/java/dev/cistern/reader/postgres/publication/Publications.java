package dev.cistern.reader.postgres.publication;

import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.Source;
import dev.cistern.reader.postgres.server.Sql;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The publications that a store reads. */
public abstract class Publications {
    private static final String MEMBERS = """
            SELECT c.oid, bool_or(p.pubupdate) AND bool_or(p.pubdelete) AND bool_or(p.pubtruncate)
            FROM pg_publication p CROSS JOIN pg_get_publication_tables(p.pubname::text) t JOIN pg_class c ON c.oid = t.relid
            WHERE p.pubname = ANY (?) GROUP BY 1 HAVING bool_or(p.pubinsert)""";

    final Sql sql;
    private final List<String> names;

    Publications(Sql sql, List<String> names) {
        this.sql = sql;
        this.names = names;
    }

    public List<String> names() {
        return names;
    }

    /** Whether {@link #prepare} would succeed, and what to run if not. */
    abstract Prerequisite check(Source source, List<SourceTable> all, List<SourceTable> wanted);

    /** Makes or checks what a new store needs, given all tables and those that it wants. */
    abstract void prepare(List<SourceTable> all, List<SourceTable> wanted);

    /** Moves a table from one coverage to another if these publications are the store's to change, and returns its coverage. */
    Coverage adjust(SourceTable table, Coverage actual, Coverage wanted) {
        return actual;
    }

    /** What is sent of each table today, by its oid. */
    Map<Long, Coverage> coverage() {
        return sql
                .rows(
                        MEMBERS,
                        row -> Map.entry(row.getLong(1), row.getBoolean(2) ? Coverage.FULL : Coverage.INSERTS),
                        (Object) nameArray())
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Whether a new table is published from its first row. */
    boolean coversNewTables() {
        return !sql.rows("SELECT FROM pg_publication WHERE puballtables AND pubname = ANY (?)", row -> true, (Object)
                        nameArray())
                .isEmpty();
    }

    List<String> missing() {
        List<String> existing = sql.rows("SELECT pubname FROM pg_publication", row -> row.getString(1));
        return names.stream().filter(name -> !existing.contains(name)).toList();
    }

    void createIfMissing(String name, String tables, String operations, int version) {
        if (missing().contains(name)) {
            String generated =
                    version >= SourceTable.SENDS_GENERATED_COLUMNS ? ", publish_generated_columns = stored" : "";
            sql.execute("CREATE PUBLICATION " + name + " " + tables + " WITH (publish = '" + operations
                    + "', publish_via_partition_root = true" + generated + ")");
        }
    }

    String[] nameArray() {
        return names.toArray(String[]::new);
    }
}
