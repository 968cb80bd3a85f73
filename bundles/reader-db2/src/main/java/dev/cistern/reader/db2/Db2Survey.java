package dev.cistern.reader.db2;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.Survey;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.db2.connection.Db2Endpoint;
import dev.cistern.reader.db2.connection.Db2Errors;
import dev.cistern.reader.db2.connection.Db2ServerInfo;
import dev.cistern.reader.db2.connection.ReadLogApi;
import dev.cistern.reader.db2.schema.Db2Catalogue;
import dev.cistern.reader.db2.schema.Db2Table;
import dev.cistern.reader.db2.schema.Db2TableChecks;
import dev.cistern.support.capture.TableEventWriter;
import dev.cistern.support.jdbc.JdbcConnections;
import dev.cistern.support.sql.SqlTokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/** Tests everything that capture needs of a database, each by itself, so that one look shows all that is missing. */
final class Db2Survey {
    private Db2Survey() {}

    static Survey of(Source source, Predicate<TableId> included) {
        Db2Endpoint endpoint = Db2Endpoint.of(source);
        List<Prerequisite> found = new ArrayList<>();
        List<Db2Catalogue.Listing> tables = List.of();
        try (JdbcConnections database = new JdbcConnections(endpoint)) {
            JdbcSession session = database.open(Db2Reader.PATIENCE);
            found.add(Prerequisite.ok("Connection", "Logged in as " + source.user()));
            Db2ServerInfo facts = Db2ServerInfo.read(session);
            found.addAll(facts.prerequisites());
            Db2Catalogue catalogue = new Db2Catalogue(session, facts.name());
            tables = List.copyOf(catalogue.tables());
            List<Db2Catalogue.Listing> captured = tables.stream()
                    .filter(listing -> included.test(listing.table().id()))
                    .toList();
            found.add(Db2TableChecks.ofStorage(captured));
            found.add(columns(
                    captured.stream()
                            .map(listing -> catalogue.withColumns(listing.table()))
                            .toList(),
                    source));
        } catch (CisternException e) {
            found.add(Prerequisite.failed("Connection", e));
        }
        found.add(log(endpoint, source.user()));
        return new Survey(
                found, tables.stream().map(listing -> listing.table().id()).toList());
    }

    private static Prerequisite columns(List<Db2Table> tables, Source source) {
        List<String> refused = tables.stream()
                .flatMap(table -> Db2TableChecks.ofColumns(table, column -> true).stream())
                .toList();
        List<TableId> keyless = tables.stream()
                .filter(table -> table.key().isEmpty()
                        && table.columns().stream()
                                .anyMatch(column -> column.type().isLob()))
                .map(Db2Table::id)
                .toList();
        return Prerequisite.ok(
                        "Columns", refused.isEmpty() ? "All can be read or looked up" : TableEventWriter.some(refused))
                .orFail(
                        refused.isEmpty() || source.excludesColumns(),
                        "Leave them out with exclude or exclude.columns.")
                .orAdvise(refused.isEmpty(), "They stop the store unless exclude.columns covers them.")
                .orAdvise(
                        keyless.isEmpty(),
                        "A LOB that is not inline stops the store in a table without a primary key: "
                                + TableEventWriter.some(keyless));
    }

    /** Only a real call shows that the library, the authority and the byte order are right. */
    private static Prerequisite log(Db2Endpoint endpoint, String user) {
        try (ReadLogApi api = new ReadLogApi(endpoint)) {
            api.connect();
            return Prerequisite.ok(
                    "Log",
                    "IBM's library reads the log, which ends at " + api.status().end());
        } catch (CisternException e) {
            return Db2Errors.lacksAuthority(e)
                    ? Prerequisite.failed(
                            "Authority",
                            e,
                            "GRANT DBADM ON DATABASE TO USER " + SqlTokens.quote(user.toUpperCase(Locale.ROOT)) + ";")
                    : Prerequisite.failed("Log", e);
        }
    }
}
