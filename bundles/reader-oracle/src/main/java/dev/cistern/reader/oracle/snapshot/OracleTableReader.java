package dev.cistern.reader.oracle.snapshot;

import dev.cistern.api.model.Field;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.api.snapshot.TableScan;
import dev.cistern.api.snapshot.View;
import dev.cistern.reader.oracle.connection.OracleConnections;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import dev.cistern.reader.oracle.decode.SelectedValues;
import dev.cistern.reader.oracle.schema.OracleCatalogue;
import dev.cistern.reader.oracle.schema.OracleColumn;
import dev.cistern.reader.oracle.schema.OracleType;
import dev.cistern.reader.oracle.schema.TableColumns;
import dev.cistern.support.jdbc.ValueLookups;
import dev.cistern.support.snapshot.CaptureProgress;
import dev.cistern.support.snapshot.JdbcTableReader;
import dev.cistern.support.snapshot.ScannedKey;
import dev.cistern.support.sql.SqlTokens;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Reads tables in their own container, under the formats of mining. A query sees every commit up to the SCN at which it starts. */
public final class OracleTableReader extends JdbcTableReader {
    private static final String ESTIMATES = "SELECT OWNER, TABLE_NAME, NUM_ROWS FROM DBA_TABLES WHERE NUM_ROWS > 0";
    private static final String OLDER_TRANSACTION =
            "SELECT START_SCN FROM GV$TRANSACTION WHERE START_SCN > 0 AND START_SCN < ?";

    /**
     * What a connection attempt has found out, and how far it has mined.
     *
     * @param fromScn where it began
     * @param newestScn the highest SCN of the rows that it has read, or of the store's start
     */
    public record Mining(OracleServerInfo serverInfo, long fromScn, LongSupplier newestScn, CaptureProgress progress) {}

    private final Mining mining;

    /** Takes ownership of the connections. */
    public OracleTableReader(OracleConnections connections, Mining mining) {
        super(connections::open, connections::close);
        this.mining = mining;
    }

    @Override
    public List<ListedTable> tables() {
        Map<TableId, Long> estimates = new HashMap<>();
        session().forEachRow(ESTIMATES, row -> estimates.put(catalogue().readId(row), row.getLong(3)));
        return catalogue().tables().stream()
                .map(table -> new ListedTable(table.id(), "", estimates.getOrDefault(table.id(), 0L)))
                .toList();
    }

    @Override
    public Optional<TableScan> scan(TableId table, UnaryOperator<TableDefinition> projection) {
        TableColumns layout = catalogue().readColumns(table);
        if (!layout.isKnown()) {
            return Optional.empty();
        }
        TableDefinition definition = projection.apply(layout.definition(table));
        List<OracleColumn> columns = layout.visible().stream()
                .filter(column -> definition.indexOf(column.name()) >= 0)
                .toList();
        return Optional.of(scanOf(
                definition,
                columns.stream()
                        .map(column -> SelectedValues.scanned(table, column, mining.serverInfo))
                        .toList(),
                definition.key().stream()
                        .map(columns::get)
                        .map(OracleTableReader::keyOf)
                        .toList()));
    }

    @Override
    public View view() {
        long scn = OracleServerInfo.currentScn(session());
        return (transaction, after) ->
                transaction.fields().number(Field.LOG_OFFSET).orElse(Long.MAX_VALUE) <= scn;
    }

    @Override
    public BooleanSupplier horizon() {
        return mining.progress.hasPassed(OracleServerInfo.currentScn(session()));
    }

    @Override
    protected String query(String columns, TableId table, String clauses, OptionalInt limit) {
        return "SELECT " + columns + " FROM " + SqlTokens.quote(table) + clauses
                + (limit.isPresent() ? " FETCH FIRST " + limit.getAsInt() + " ROWS ONLY" : "");
    }

    /**
     * On RAC, this session's instance can be behind a commit that capture has passed. And an older transaction may have changed the
     * table before it was included, in a log that the database no longer has.
     */
    @Override
    protected Supplier<Optional<String>> barrier() {
        long passedScn = mining.newestScn.getAsLong();
        return () -> session()
                .queryFirst(
                        OLDER_TRANSACTION,
                        row -> "A transaction that began at SCN " + row.getLong(1) + " has not ended",
                        mining.fromScn)
                .or(() -> Optional.of("The instance has not reached SCN " + passedScn)
                        .filter(reason -> OracleServerInfo.currentScn(session()) < passedScn));
    }

    private OracleCatalogue catalogue() {
        return new OracleCatalogue(session(), mining.serverInfo.name());
    }

    /** The driver sends a time as a TIMESTAMP, which would keep Oracle from using an index on a DATE. */
    private static ScannedKey keyOf(OracleColumn column) {
        return new ScannedKey(
                SqlTokens.quote(column.name()),
                column.type().kind() == OracleType.DATE ? "CAST(? AS DATE)" : "?",
                (row, index) -> ValueLookups.toParameter(column.type().logicalType(), row, index));
    }
}
