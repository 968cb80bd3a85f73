package dev.cistern.reader.postgres.publication;

import dev.cistern.reader.postgres.server.Names;
import dev.cistern.reader.postgres.server.Sql;
import java.util.List;
import java.util.Map;

/**
 * The store's own publications of the tables that it wants. Publishing the updates of a table without a replica
 * identity would make the application's updates fail, so such tables go into a second one, for inserts only.
 */
final class TablePublications extends Publications {
    private final Names names;
    private final int version;

    TablePublications(Sql sql, Names names, int version) {
        super(sql, List.of(names.publication(), names.insertsPublication()));
        this.names = names;
        this.version = version;
    }

    @Override
    void prepare(List<SourceTable> all, List<SourceTable> wanted) {
        // An earlier attempt under publication=all may have left one of this name.
        if (coversNewTables()) {
            sql.execute(names.dropPublications());
        }
        createIfMissing(names.publication(), "", "insert, update, delete, truncate", version);
        createIfMissing(names.insertsPublication(), "", "insert, truncate", version);
        Map<Long, Coverage> actual = coverage();
        wanted.forEach(table -> adjust(table, actual.getOrDefault(table.oid(), Coverage.NONE), table.safeCoverage()));
    }

    @Override
    Coverage adjust(SourceTable table, Coverage actual, Coverage wanted) {
        if (actual != wanted) {
            // One call is one transaction, so no insert falls between the two.
            sql.execute(alter(actual, "DROP", table) + alter(wanted, "ADD", table));
        }
        return wanted;
    }

    private String alter(Coverage coverage, String verb, SourceTable table) {
        String publication = coverage == Coverage.FULL ? names.publication() : names.insertsPublication();
        return coverage == Coverage.NONE
                ? ""
                : "ALTER PUBLICATION " + publication + " " + verb + " TABLE ONLY " + table.quotedName() + ";";
    }
}
