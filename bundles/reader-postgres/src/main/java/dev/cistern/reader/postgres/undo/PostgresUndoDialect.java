package dev.cistern.reader.postgres.undo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Source;
import dev.cistern.api.undo.LiveTable;
import dev.cistern.api.undo.LiveTable.ColumnKind;
import dev.cistern.api.undo.ReferentialConstraint;
import dev.cistern.api.undo.ReferentialConstraint.Action;
import dev.cistern.api.undo.UndoDialect;
import dev.cistern.reader.postgres.connection.PostgresConnections;
import dev.cistern.reader.postgres.connection.PostgresEndpoint;
import dev.cistern.reader.postgres.connection.PostgresSession;
import dev.cistern.reader.postgres.decode.ValuePrinter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Writes an undo for PostgreSQL. Each statement is a DO block that raises an error, which aborts the transaction. */
public final class PostgresUndoDialect implements UndoDialect {
    private static final String TABLE = """
            SELECT c.oid, c.relkind = 'p' FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE n.nspname = ? AND c.relname = ? AND c.relkind IN ('r', 'p')""";
    private static final String COLUMNS = """
            SELECT attname, attgenerated <> '', attidentity = 'a', format_type(atttypid, atttypmod), t.typdelim
            FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
            WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum""";

    /** A partition's own foreign key counts as one of its root, under whose name its changes are stored. */
    private static final String FOREIGN_KEYS =
            """
            SELECT cn.nspname, c.relname, c.relkind = 'p', %s, pn.nspname, p.relname, %s, k.confdeltype, k.confupdtype,
                   ARRAY(SELECT CASE WHEN t.typname = 'citext' OR NOT l.collisdeterministic THEN 'caseless' ELSE '' END
                         FROM unnest(k.confkey) WITH ORDINALITY u (number, place)
                         JOIN pg_attribute a ON a.attrelid = k.confrelid AND a.attnum = number
                         JOIN pg_type t ON t.oid = a.atttypid LEFT JOIN pg_collation l ON l.oid = a.attcollation
                         ORDER BY place)
            FROM pg_constraint k
            JOIN pg_class c ON c.oid = coalesce(pg_partition_root(k.conrelid), k.conrelid)
            JOIN pg_class p ON p.oid = coalesce(pg_partition_root(k.confrelid), k.confrelid)
            JOIN pg_namespace cn ON cn.oid = c.relnamespace JOIN pg_namespace pn ON pn.oid = p.relnamespace
            WHERE k.contype = 'f' AND k.conparentid = 0 AND ?::oid IN (c.oid, p.oid) ORDER BY k.oid""".formatted(namesOf("conrelid", "conkey"), namesOf("confrelid", "confkey"));

    private final PostgresConnections connections;
    private final PostgresSession session;
    private final Set<TableId> partitioned = new HashSet<>();

    /** The character between an array's elements, by the array's type. */
    private final Map<String, Character> delimiters = new HashMap<>();

    public PostgresUndoDialect(Source source) {
        connections = new PostgresConnections(PostgresEndpoint.of(source));
        session = connections.connect();
    }

    @Override
    public CascadeRecords cascadeRecords() {
        return CascadeRecords.AFTER_CAUSE;
    }

    @Override
    public Optional<LiveTable> describe(TableId table) {
        return session.queryFirst(
                        TABLE,
                        row -> {
                            notePartitioning(table, row.getBoolean(2));
                            return row.getLong(1);
                        },
                        table.namespace(),
                        table.table())
                .map(oid -> {
                    Map<String, ColumnKind> columns = new LinkedHashMap<>();
                    session.forEachRow(
                            COLUMNS,
                            row -> {
                                columns.put(
                                        row.getString(1),
                                        row.getBoolean(2)
                                                ? ColumnKind.GENERATED
                                                : row.getBoolean(3) ? ColumnKind.INSERT_ONLY : ColumnKind.PLAIN);
                                delimiters.put(
                                        row.getString(4), row.getString(5).charAt(0));
                            },
                            oid);
                    List<ReferentialConstraint> keys =
                            session.queryRows(FOREIGN_KEYS, row -> constraintIn(row, table.database()), oid);
                    return new LiveTable(columns, keys.stream().distinct().toList(), null);
                });
    }

    /** The server has no function for sort keys. Ignoring case is what citext does, and what most such collations are for. */
    @Override
    public byte[] sortKey(String collation, String text) {
        return text.toLowerCase(Locale.ROOT).getBytes(UTF_8);
    }

    @Override
    public String quote(String column) {
        return '"' + column.replace("\"", "\"\"") + '"';
    }

    /** Without ONLY, a statement would also reach the tables that inherit from this one, which have their own records. */
    @Override
    public String target(TableId table) {
        return (partitioned.contains(table) ? "" : "ONLY ") + nameOf(table);
    }

    @Override
    public String literal(Column column, Row row, int index) {
        return row.isNull(index)
                ? "NULL"
                : textLiteral(ValuePrinter.of(column, delimiters.getOrDefault(column.declaredType(), ','), row, index));
    }

    @Override
    public String equalTo(String name, Column column, Row row, int index) {
        return quote(name) + " = "
                + (column.type() == LogicalType.INTEGER
                        ? Long.toString(row.integer(index))
                        : typedLiteral(column, row, index));
    }

    /** Some types have no equality, and others equate values that differ, so both sides are compared as text. */
    @Override
    public String identicalTo(Column column, Row row, int index) {
        return switch (column.type()) {
            case BOOLEAN, INTEGER, BINARY, DATE, TIME, DATETIME, INSTANT -> equalTo(column.name(), column, row, index);
            default -> quote(column.name()) + "::text = " + typedLiteral(column, row, index) + "::text COLLATE \"C\"";
        };
    }

    @Override
    public String insert(TableId table, String columns, String values) {
        return "INSERT INTO " + nameOf(table) + " (" + columns + ") OVERRIDING SYSTEM VALUE VALUES (" + values + ")";
    }

    @Override
    public String limitToOneRow(TableId table, String condition) {
        return "(tableoid, ctid) = (SELECT tableoid, ctid FROM " + target(table) + " WHERE " + condition
                + " LIMIT 1 FOR UPDATE)";
    }

    /** The settings are those under which the store has read the values. */
    @Override
    public String begin() {
        return """
                SET client_encoding = 'UTF8';
                BEGIN ISOLATION LEVEL READ COMMITTED;
                SET LOCAL IntervalStyle = postgres; SET LOCAL lc_monetary = 'C'; SET LOCAL extra_float_digits = 3;
                SET LOCAL array_nulls = on; SET LOCAL xmloption = content;
                SET CONSTRAINTS ALL DEFERRED;""";
    }

    @Override
    public String requireChange(String statement, String failure) {
        return failIf(statement, "NOT FOUND", failure);
    }

    @Override
    public String requireRow(TableId table, String condition, String failure) {
        return failIf("PERFORM FROM " + target(table) + " WHERE " + condition + " FOR UPDATE", "NOT FOUND", failure);
    }

    @Override
    public String requireNoRow(TableId table, String condition, String failure) {
        return failIf("PERFORM FROM " + target(table) + " WHERE " + condition + " LIMIT 1", "FOUND", failure);
    }

    @Override
    public Optional<String> setForeignKeys(boolean enforced) {
        return Optional.empty();
    }

    @Override
    public String warn(String text) {
        return block("RAISE WARNING USING MESSAGE = " + textLiteral(text) + ";");
    }

    @Override
    public String commit() {
        return "COMMIT;";
    }

    @Override
    public void close() {
        connections.close();
    }

    private ReferentialConstraint constraintIn(ResultSet row, String database) throws SQLException {
        TableId child = new TableId(database, row.getString(1), row.getString(2));
        notePartitioning(child, row.getBoolean(3));
        return new ReferentialConstraint(
                child,
                textsIn(row, 4),
                new TableId(database, row.getString(5), row.getString(6)),
                textsIn(row, 7),
                actionOf(row.getString(8)),
                actionOf(row.getString(9)),
                textsIn(row, 10));
    }

    private void notePartitioning(TableId table, boolean hasPartitions) {
        if (hasPartitions) {
            partitioned.add(table);
        }
    }

    private String typedLiteral(Column column, Row row, int index) {
        return literal(column, row, index) + "::" + column.declaredType();
    }

    private String nameOf(TableId table) {
        return quote(table.namespace()) + "." + quote(table.table());
    }

    private static List<String> textsIn(ResultSet row, int column) throws SQLException {
        return List.of((String[]) row.getArray(column).getArray());
    }

    private static String namesOf(String table, String numbers) {
        return ("ARRAY(SELECT attname::text FROM unnest(k.%2$s) WITH ORDINALITY u (number, place)"
                        + " JOIN pg_attribute ON attrelid = k.%1$s AND attnum = number ORDER BY place)")
                .formatted(table, numbers);
    }

    private static Action actionOf(String code) {
        return switch (code) {
            case "c" -> Action.CASCADE;
            case "n", "d" -> Action.RESET;
            default -> Action.RESTRICT;
        };
    }

    private static String failIf(String statement, String condition, String failure) {
        return block(statement + ";\n  IF " + condition + " THEN RAISE USING MESSAGE = " + textLiteral(failure)
                + "; END IF;");
    }

    /** The quote around a block must occur nowhere inside it. A column named found would be taken for the variable. */
    private static String block(String statements) {
        String tag = "$$";
        for (int i = 0; statements.contains(tag); i++) {
            tag = "$undo" + Integer.toHexString(statements.hashCode() + i) + "$";
        }
        return "DO " + tag + (statements.contains("\"found\"") ? " #variable_conflict use_column\n" : " ") + "BEGIN "
                + statements + " END " + tag + ";";
    }

    /** Escapes backslashes and control characters, so that neither a setting nor a terminal can change the value. */
    private static String textLiteral(String text) {
        StringBuilder escaped = new StringBuilder();
        text.replace("'", "''").chars().forEach(character -> {
            if (character == '\\') {
                escaped.append("\\\\");
            } else if (Character.isISOControl(character)) {
                escaped.append("\\u").append(HexFormat.of().toHexDigits((char) character));
            } else {
                escaped.append((char) character);
            }
        });
        return (escaped.indexOf("\\") < 0 ? "'" : "E'") + escaped + "'";
    }
}
