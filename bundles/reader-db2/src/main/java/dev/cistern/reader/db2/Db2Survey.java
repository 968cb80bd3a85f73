package dev.cistern.reader.db2;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.Survey;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.db2.connection.Db2Connections;
import dev.cistern.reader.db2.connection.Db2Endpoint;
import dev.cistern.reader.db2.connection.Db2Errors;
import dev.cistern.reader.db2.connection.Db2ServerInfo;
import dev.cistern.reader.db2.connection.ReadLogApi;
import dev.cistern.reader.db2.log.Lri;
import dev.cistern.reader.db2.schema.Db2Catalogue;
import dev.cistern.reader.db2.schema.Db2Table;
import dev.cistern.reader.db2.schema.Db2TableChecks;
import dev.cistern.support.capture.Messages;
import dev.cistern.support.sql.SqlTokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/** Checks each prerequisite of capture separately, so that one run of {@code cdc:check} lists all that is missing. */
final class Db2Survey {
    private Db2Survey() {}

    static Survey run(Source source, Predicate<TableId> included) {
        Db2Endpoint endpoint = new Db2Endpoint(source);
        List<Prerequisite> prerequisites = new ArrayList<>();
        List<Db2Catalogue.Listing> tables = List.of();
        try (Db2Connections connections = new Db2Connections(endpoint)) {
            JdbcSession session = connections.open();
            prerequisites.add(Prerequisite.ok("Connection", "Logged in as " + source.user()));
            Db2ServerInfo serverInfo = Db2ServerInfo.read(session);
            prerequisites.addAll(serverInfo.prerequisites());
            Db2Catalogue catalogue = new Db2Catalogue(session, serverInfo.name());
            tables = List.copyOf(catalogue.tables());
            List<Db2Catalogue.Listing> captured = tables.stream()
                    .filter(listing -> included.test(listing.table().id()))
                    .toList();
            prerequisites.add(Db2TableChecks.checkStorage(captured));
            prerequisites.add(checkColumns(catalogue, captured, source));
        } catch (CisternException e) {
            prerequisites.add(Prerequisite.failed("Connection", e));
        }
        prerequisites.add(checkLogAccess(endpoint, source.user()));
        return new Survey(
                prerequisites,
                tables.stream().map(listing -> listing.table().id()).toList());
    }

    private static Prerequisite checkColumns(
            Db2Catalogue catalogue, List<Db2Catalogue.Listing> captured, Source source) {
        List<Db2Table> tables = captured.stream()
                .map(listing -> catalogue.withColumns(listing.table()))
                .toList();
        List<String> unreadable = tables.stream()
                .flatMap(table -> Db2TableChecks.findUnreadableColumn(table, column -> true).stream())
                .toList();
        List<TableId> keylessWithLobs = tables.stream()
                .filter(table -> table.key().isEmpty()
                        && table.columns().stream()
                                .anyMatch(column -> column.type().isLob()))
                .map(Db2Table::id)
                .toList();
        String detail = unreadable.isEmpty() ? "All columns can be read or looked up" : Messages.listNames(unreadable);
        return Prerequisite.ok("Columns", detail)
                .orFail(
                        unreadable.isEmpty() || source.excludesColumns(),
                        "Add these columns to exclude.columns, or their tables to exclude.")
                .orAdvise(unreadable.isEmpty(), "These columns stop the store unless exclude.columns covers them.")
                .orAdvise(
                        keylessWithLobs.isEmpty(),
                        "A LOB that is not inline stops the store in a table without a primary key: "
                                + Messages.listNames(keylessWithLobs));
    }

    /** Calls db2ReadLog, since only a real call shows that the library, the authority and the byte order are right. */
    private static Prerequisite checkLogAccess(Db2Endpoint endpoint, String user) {
        try (ReadLogApi api = new ReadLogApi(endpoint)) {
            api.connect();
            Lri end = api.status().end();
            return Prerequisite.ok("Log", "IBM's library reads the log, which ends at " + end);
        } catch (CisternException e) {
            String grant = "GRANT DBADM ON DATABASE TO USER " + SqlTokens.quote(user.toUpperCase(Locale.ROOT)) + ";";
            return Db2Errors.lacksAuthority(e)
                    ? Prerequisite.failed("Authority", e, grant)
                    : Prerequisite.failed("Log", e);
        }
    }
}
