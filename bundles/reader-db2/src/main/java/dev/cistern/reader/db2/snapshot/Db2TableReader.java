package dev.cistern.reader.db2.snapshot;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.api.snapshot.TableScan;
import dev.cistern.api.snapshot.View;
import dev.cistern.reader.db2.connection.Db2Connections;
import dev.cistern.reader.db2.decode.SelectedValues;
import dev.cistern.reader.db2.log.Lri;
import dev.cistern.reader.db2.position.Db2Position;
import dev.cistern.reader.db2.schema.Db2Catalogue;
import dev.cistern.reader.db2.schema.Db2Column;
import dev.cistern.reader.db2.schema.Db2Table;
import dev.cistern.reader.db2.schema.Db2TableChecks;
import dev.cistern.support.snapshot.JdbcTableReader;
import dev.cistern.support.snapshot.ScannedKey;
import dev.cistern.support.sql.SqlTokens;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Reads tables with queries that wait for locked rows. By default Db2 would return a locked row's previous version, although its
 * commit may already be in the log. So a query sees every commit that capture has passed, and needs no other barrier.
 */
public final class Db2TableReader extends JdbcTableReader {
    private final String database;
    private final Supplier<Db2Position> position;
    private final LogReads reads;

    /** Takes ownership of the connections. */
    public Db2TableReader(Db2Connections connections, String database, Supplier<Db2Position> position, LogReads reads) {
        super(connections::open, connections::close);
        this.database = database;
        this.position = position;
        this.reads = reads;
    }

    @Override
    public List<ListedTable> tables() {
        return catalogue().tables().stream()
                .map(listing -> new ListedTable(listing.table().id(), "", listing.estimatedRows()))
                .toList();
    }

    @Override
    public Optional<TableScan> scan(TableId table, UnaryOperator<TableDefinition> projection) {
        return catalogue().tables().stream()
                .filter(listing -> listing.table().id().equals(table))
                .findAny()
                .map(listing -> scanOf(listing, projection));
    }

    @Override
    public View view() {
        Lri passed = position.get().firstUnread();
        return (transaction, after) -> Db2Position.decode(after).firstUnread().compareTo(passed) <= 0;
    }

    @Override
    public BooleanSupplier horizon() {
        return reads.passesPresentEnd();
    }

    @Override
    protected String query(String columns, TableId table, String clauses, OptionalInt limit) {
        return "SELECT " + columns + " FROM " + SqlTokens.quote(table) + clauses
                + (limit.isPresent() ? " FETCH FIRST " + limit.getAsInt() + " ROWS ONLY" : "")
                + " FOR READ ONLY WITH CS WAIT FOR OUTCOME";
    }

    private TableScan scanOf(Db2Catalogue.Listing listing, UnaryOperator<TableDefinition> projection) {
        Db2Table table = catalogue().withColumns(listing.table());
        TableDefinition definition = projection.apply(table.definition(0));
        Predicate<String> wanted = name -> definition.indexOf(name) >= 0;
        Prerequisite storage = Db2TableChecks.checkStorage(List.of(listing));
        if (storage.outcome() == Prerequisite.Outcome.FAILED) {
            throw CisternException.fatal(
                    "Its changes cannot be captured, so a snapshot of it would go out of date", "Run cdc:check");
        }
        Db2TableChecks.requireReadable(table, wanted);
        List<Db2Column> columns = table.columns().stream()
                .filter(column -> wanted.test(column.name()))
                .toList();
        return scanOf(
                definition,
                columns.stream()
                        .map(column -> SelectedValues.scanned(table.id(), column))
                        .toList(),
                definition.key().stream()
                        .map(columns::get)
                        .map(column -> new ScannedKey(
                                SqlTokens.quote(column.name()),
                                "?",
                                (row, index) -> SelectedValues.toParameter(column, row, index)))
                        .toList());
    }

    private Db2Catalogue catalogue() {
        return new Db2Catalogue(session(), database);
    }
}
