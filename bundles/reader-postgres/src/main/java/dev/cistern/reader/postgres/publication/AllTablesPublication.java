package dev.cistern.reader.postgres.publication;

import dev.cistern.api.CisternException;
import dev.cistern.reader.postgres.server.Names;
import dev.cistern.reader.postgres.server.Sql;
import java.util.List;

/** The store's own publication of every table, which misses no row of a new one. */
final class AllTablesPublication extends Publications {
    private final Names names;
    private final int version;

    AllTablesPublication(Sql sql, Names names, int version) {
        super(sql, List.of(names.publication()));
        this.names = names;
        this.version = version;
    }

    @Override
    void prepare(List<SourceTable> all, List<SourceTable> wanted) {
        for (SourceTable table : all) {
            if (table.safeCoverage() == Coverage.INSERTS) {
                throw CisternException.fatal(
                        "publication=all would make updates of " + table.id()
                                + " fail, since it has no replica identity",
                        table.identityRemedy() + "; or set publication=tables");
            }
        }
        // An earlier attempt under publication=tables may have left one of this name.
        if (!coversNewTables()) {
            sql.execute(names.dropPublications());
        }
        createIfMissing(names.publication(), "FOR ALL TABLES", "insert, update, delete, truncate", version);
    }
}
