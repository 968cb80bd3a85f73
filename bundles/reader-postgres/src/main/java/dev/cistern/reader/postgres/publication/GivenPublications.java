package dev.cistern.reader.postgres.publication;

import dev.cistern.api.CisternException;
import dev.cistern.reader.postgres.server.Sql;
import java.util.List;
import java.util.Map;

/** An administrator's publications, which the store never changes. */
final class GivenPublications extends Publications {
    GivenPublications(Sql sql, List<String> names) {
        super(sql, names);
    }

    @Override
    void prepare(List<SourceTable> all, List<SourceTable> wanted) {
        List<String> missing = missing();
        if (!missing.isEmpty()) {
            throw CisternException.fatal(
                    "There is no publication " + missing.get(0), "Create it, or correct the setting publication");
        }
        Map<Long, Coverage> actual = coverage();
        for (SourceTable table : wanted) {
            if (table.safeCoverage().exceeds(actual.getOrDefault(table.oid(), Coverage.NONE))) {
                throw CisternException.fatal(
                        "The publication does not send all changes of " + table.id(),
                        "Exclude the table, or run ALTER PUBLICATION " + Sql.quoteName(names().get(0)) + " ADD TABLE "
                                + table.quotedName()
                                + "; it must publish every operation, and a partitioned table via its root");
            }
        }
    }
}
