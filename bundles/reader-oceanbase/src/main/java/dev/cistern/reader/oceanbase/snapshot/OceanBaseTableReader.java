package dev.cistern.reader.oceanbase.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.api.snapshot.TableScan;
import dev.cistern.api.snapshot.View;
import dev.cistern.mysql.charset.MySqlCharset;
import dev.cistern.reader.oceanbase.connection.OceanBaseSessions;
import dev.cistern.reader.oceanbase.decode.OceanBaseColumn;
import dev.cistern.reader.oceanbase.decode.OceanBaseValueDecoder;
import dev.cistern.support.jdbc.ValueLookups;
import dev.cistern.support.snapshot.CaptureProgress;
import dev.cistern.support.snapshot.JdbcTableReader;
import dev.cistern.support.snapshot.ScannedColumn;
import dev.cistern.support.snapshot.ScannedKey;
import dev.cistern.support.sql.SqlTokens;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/**
 * Reads tables as of a fresh SCN, which counts nanoseconds. Such a read waits for every commit below that SCN, on whichever
 * server. Commit times are the same numbers in microseconds.
 */
public final class OceanBaseTableReader extends JdbcTableReader {
    private static final long NANOS_PER_MICRO = 1000;

    private final boolean oracleMode;
    private final CaptureProgress progress;

    /** Takes ownership of the sessions. The progress is the time of the last heartbeat. */
    public OceanBaseTableReader(OceanBaseSessions sessions, boolean oracleMode, CaptureProgress progress) {
        super(sessions::open, sessions::close);
        this.oracleMode = oracleMode;
        this.progress = progress;
    }

    @Override
    public List<ListedTable> tables() {
        return new TenantCatalogue(session(), oracleMode).tables();
    }

    @Override
    public Optional<TableScan> scan(TableId table, UnaryOperator<TableDefinition> projection) {
        TenantCatalogue catalogue = new TenantCatalogue(session(), oracleMode);
        List<OceanBaseColumn> all = catalogue.columns(table);
        if (all.isEmpty()) {
            return Optional.empty();
        }
        List<String> names = all.stream().map(OceanBaseColumn::name).toList();
        TableDefinition definition = projection.apply(new TableDefinition(
                table,
                all.stream().map(OceanBaseColumn::toColumn).toList(),
                catalogue.key(table).stream().map(names::indexOf).toList()));
        List<OceanBaseColumn> columns = all.stream()
                .filter(column -> definition.indexOf(column.name()) >= 0)
                .toList();
        return Optional.of(scanOf(
                definition,
                columns.stream().map(column -> scanned(table, column)).toList(),
                definition.key().stream().map(columns::get).map(this::keyOf).toList()));
    }

    /** A commit of the same microsecond may be later than the SCN, so it counts as not visible. */
    @Override
    public View view() {
        long micros = currentScn() / NANOS_PER_MICRO;
        return (transaction, after) -> transaction.timeMicros() < micros;
    }

    @Override
    public BooleanSupplier horizon() {
        return progress.hasPassed(currentScn() / NANOS_PER_MICRO);
    }

    @Override
    protected String query(String columns, TableId table, String clauses, OptionalInt limit) {
        String rows = limit.isEmpty()
                ? ""
                : oracleMode ? " FETCH FIRST " + limit.getAsInt() + " ROWS ONLY" : " LIMIT " + limit.getAsInt();
        return "SELECT " + columns + " FROM " + quote(table.database()) + "." + quote(table.table())
                + (oracleMode ? " AS OF SCN " : " AS OF SNAPSHOT ") + currentScn() + clauses + rows;
    }

    private long currentScn() {
        return session()
                .queryFirst("SELECT current_scn() FROM DUAL", row -> row.getLong(1))
                .orElseThrow();
    }

    /** The server formats each value as text, as it does for the log. */
    private ScannedColumn scanned(TableId table, OceanBaseColumn column) {
        String label = table + "." + column.name();
        LogicalType type = column.logicalType()
                .orElseThrow(() -> CisternException.fatal(
                        "The column " + label + " is of a type that Cistern does not know",
                        "Add the column to exclude.columns"));
        String name = quote(column.name());
        if (type == LogicalType.BINARY || type == LogicalType.GEOMETRY) {
            return new ScannedColumn(
                    name,
                    (row, index, cell) -> ValueLookups.readBytes(row, index, label)
                            .ifPresentOrElse(bytes -> cell.bytes(bytes, 0, bytes.length), cell::sqlNull),
                    false);
        }
        String expression = switch (type) {
            case TEXT, JSON, ENUM, SET -> name;
            case XML -> "XMLSERIALIZE(CONTENT " + name + " AS CLOB)";
            case BITS -> "CAST(" + name + " + 0 AS CHAR)";
            default -> oracleMode ? "TO_CHAR(" + name + ")" : "CAST(" + name + " AS CHAR)";
        };
        OceanBaseValueDecoder decoder = new OceanBaseValueDecoder();
        return new ScannedColumn(
                expression,
                (row, index, cell) -> ValueLookups.readText(row, index, label)
                        .ifPresentOrElse(
                                text -> decoder.write(
                                        column, type, MySqlCharset.UTF8MB4, new ByteReader(text.getBytes(UTF_8)), cell),
                                cell::sqlNull),
                false);
    }

    /** An ENUM or a SET sorts by its numbers, but is compared with a parameter as text. */
    private ScannedKey keyOf(OceanBaseColumn column) {
        LogicalType type = column.logicalType().orElseThrow();
        String name = quote(column.name());
        return new ScannedKey(
                type == LogicalType.ENUM || type == LogicalType.SET ? "CAST(" + name + " AS CHAR)" : name,
                "?",
                (row, index) -> switch (type) {
                    case UNSIGNED, BITS -> new BigDecimal(Long.toUnsignedString(row.integer(index)));
                    case DATETIME, INSTANT ->
                        ValueLookups.temporalText(LogicalType.DATETIME, row, index)
                                .replace('T', ' ');
                    default -> ValueLookups.toParameter(type, row, index);
                });
    }

    private String quote(String name) {
        return oracleMode ? SqlTokens.quote(name) : "`" + name.replace("`", "``") + "`";
    }
}
