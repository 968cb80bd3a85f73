package dev.cistern.sink.jdbc.tables;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.sink.NameReuse;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.ColumnType;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.RemovedRows;
import dev.cistern.sink.jdbc.dialect.TableDelta;
import dev.cistern.sink.jdbc.dialect.TableName;
import dev.cistern.sink.jdbc.dialect.TargetMismatchException;
import dev.cistern.sink.jdbc.dialect.TargetTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Creates, alters, renames and drops the copy's tables. Each operation reads the target's catalogue first, so it can be
 * repeated after a crash. Only tables and columns that a sink created are ever dropped or retyped.
 */
public record TargetTables(
        TargetConnection connection,
        Dialect dialect,
        TableNameMapper nameMapper,
        TableOwnership ownership,
        SinkContext context) {
    /** Runs before a table is altered, to write the changes that were buffered for its old definition. */
    public interface Preparation {
        void run() throws SQLException;
    }

    /** Creates or alters the target table so that it can store rows of the given definition. */
    public TargetTable createOrAlter(TableDefinition definition, Preparation preparation) throws SQLException {
        return createOrAlter(definition, preparation, KnownValues.NONE);
    }

    /** Uses DELETE, within the transaction. TRUNCATE would commit, or show other sessions an empty table too early. */
    public void deleteAllRows(TableId source) throws SQLException {
        Optional<TargetTable> table = find(source);
        if (table.isPresent()) {
            delete(table.get(), "TRUE");
        }
    }

    /** Deletes the rows that match a condition, if {@link TableOwnership} allows it. */
    public void delete(TargetTable table, String condition) throws SQLException {
        if (ownership.mayDelete(table, condition)) {
            executeAll(connection, List.of("DELETE FROM " + dialect.quote(table.name()) + " WHERE " + condition));
        }
    }

    /** Applies a {@code ddl} record. {@code fills} has the values of its new columns, and {@code removedRows} is the condition for the rows that it removed, if that is known and all that it did. */
    public void applyDdl(
            LogRecord ddl, TableDefinition definition, Map<String, Object> fills, Optional<RemovedRows> removedRows)
            throws SQLException {
        TableId source = definition.id();
        Fields fields = ddl.fields();
        if (fields.number(Field.DROPPED).isPresent()) {
            drop(source);
            return;
        }
        Optional<TableId> previousName = source.beforeRename(fields);
        if (previousName.isPresent()) {
            TableId previous = previousName.get();
            if (context.canRepair() && followSwap(previous, definition)) {
                return;
            }
            rename(previous, source);
        }
        boolean differencesFollow = fields.number(Field.DIFFERENCES_FOLLOW).isPresent();
        Optional<String> unlogged = fields.text(Field.UNLOGGED);
        if (unlogged.isPresent() && !context.canRepair()) {
            context.warn(
                    "unlogged " + source,
                    "The copy of " + source + " may differ since offset " + ddl.offset() + ": DDL " + unlogged.get()
                            + ", and the source has no snapshots. Load the table with the source's own tools.");
        } else if (unlogged.isPresent() && !differencesFollow) {
            if (removedRows.isEmpty() || !remove(source, removedRows.get())) {
                context.requestRepair(source);
            }
        }
        Optional<TargetTable> table = find(source);
        if (table.isPresent()) {
            alter(source, SchemaDiffer.ofDdl(table.get(), ColumnChanges.of(fields), context.canRepair()));
        }
        if (!definition.columns().isEmpty()) {
            createOrAlter(definition, () -> {}, new KnownValues(fills, differencesFollow));
        }
    }

    /** Deletes the rows that DDL has removed. Returns false if the copy cannot tell which they are. */
    private boolean remove(TableId source, RemovedRows rows) throws SQLException {
        // A column that a user has retyped may order its values differently.
        TargetTable table = find(source).filter(TargetTable::hasTheSinksTypes).orElse(null);
        if (table == null) {
            return false;
        }
        delete(table, rows.condition());
        return rows.undecided().isEmpty()
                || !connection.stream(
                        "SELECT 1 FROM " + dialect.quote(table.name()) + " WHERE "
                                + rows.undecided().get() + " LIMIT 1",
                        List.of(),
                        ResultSet::next);
    }

    private TargetTable createOrAlter(TableDefinition definition, Preparation preparation, KnownValues known)
            throws SQLException {
        TableId source = definition.id();
        TargetTable table = find(source).orElse(null);
        if (table == null) {
            context.requestRows(source);
            create(definition);
            return find(source).orElseThrow();
        }
        SchemaDiffer differ = new SchemaDiffer(dialect, definition, table, known, context.canRepair());
        if (!differ.forEmptyTable().isNeeded()) {
            return table;
        }
        preparation.run();
        TableDelta delta = isEmpty(connection, dialect, table) ? differ.forEmptyTable() : differ.forTableWithRows();
        if (!delta.tableIsEmpty && context.canRepair() && (differ.losesKey(delta) || violatesNewKey(delta))) {
            context.requestRepair(source);
            delete(table, "TRUE");
            delta = differ.forEmptyTable();
        }
        alter(source, delta);
        return find(source).orElseThrow();
    }

    /** A copy that is waiting for a repair can hold rows that the source removed before it added the key. */
    private boolean violatesNewKey(TableDelta delta) throws SQLException {
        if (!delta.changesKey() || delta.key.isEmpty()) {
            return false;
        }
        List<String> key = delta.key.stream().map(dialect::quote).toList();
        return connection.exists(
                "SELECT 1 FROM " + dialect.quote(delta.table.name()) + " GROUP BY " + String.join(", ", key)
                        + " HAVING count(*) > 1 OR " + String.join(" IS NULL OR ", key) + " IS NULL LIMIT 1");
    }

    public Optional<TargetTable> find(TableId source) throws SQLException {
        Optional<TargetTable> found = dialect.describe(connection, nameMapper.targetOf(source));
        if (found.isPresent()) {
            ownership.claim(found.get(), source);
        }
        return found;
    }

    /** Resizes the key's columns so that values of the given lengths fit. Returns false if that is impossible. */
    public boolean widenKey(
            TargetTable table, Map<String, Integer> lengths, Optional<TargetTable> seenKeys, Preparation preparation)
            throws SQLException {
        List<String> statements = dialect.widenKey(connection, table, lengths, seenKeys);
        if (!statements.isEmpty()) {
            preparation.run();
            // Compute the widths again, since the rows that were just written may be longer.
            statements = dialect.widenKey(connection, table, lengths, seenKeys);
            executeAll(connection, statements);
        }
        return !statements.isEmpty();
    }

    private void create(TableDefinition definition) throws SQLException {
        TableName name = nameMapper.targetOf(definition.id());
        List<ColumnType> types = dialect.typesOf(definition);
        List<String> names = definition.columns().stream().map(Column::name).toList();
        List<TableDelta.ColumnSpec> columns = IntStream.range(0, names.size())
                .mapToObj(i -> new TableDelta.ColumnSpec(names.get(i), types.get(i), null))
                .toList();
        List<String> key = definition.key().stream().map(names::get).toList();
        List<String> statements = dialect.create(name, columns, key, ownership.commentFor(definition.id()));
        if (!dialect.product().commitsAtDdl() && connection.holdsTableLocks()) {
            dialect.prepareTableName(connection, name);
            executeAll(connection, statements);
            return;
        }
        // Create the table on a separate connection. That commits no part of a source transaction, and the table
        // survives a rollback, so the user can alter it if a row is refused.
        try (TargetConnection separate = new TargetConnection(dialect)) {
            separate.open();
            dialect.prepareTableName(separate, name);
            executeAll(separate, statements);
            separate.commit();
        }
    }

    private void drop(TableId source) throws SQLException {
        Optional<TargetTable> table = dialect.describe(connection, nameMapper.targetOf(source));
        if (table.isEmpty() || ownership.hasOtherOwner(table.get(), source)) {
            return;
        }
        if (!table.get().isCreatedBySink()) {
            deleteAllRows(source);
        } else if (ownership.mayDelete(find(source).orElseThrow(), "TRUE")) {
            executeDdl(List.of("DROP TABLE " + dialect.quote(table.get().name())));
        }
    }

    /**
     * Handles a rename that is part of a swap, and returns false for any other. The copy's table stays under its name,
     * with the user's indexes, grants and views, and is repaired with the rows of the table that takes that name.
     */
    private boolean followSwap(TableId previous, TableDefinition definition) throws SQLException {
        TableId source = definition.id();
        boolean nameIsTaken = context.delivers(source)
                && find(source).isPresent()
                && !previous.toString().equalsIgnoreCase(source.toString());
        NameReuse reuse = context.nextUseOf(previous);
        if (reuse == NameReuse.NEW_TABLE && !context.delivers(source)) {
            context.requestRepair(previous);
            deleteAllRows(previous);
            return true;
        }
        boolean swappedOut = reuse == NameReuse.RENAME;
        if (!swappedOut && !nameIsTaken) {
            return false;
        }
        if (context.delivers(source)) {
            context.requestRepair(source);
            if (!definition.columns().isEmpty()) {
                createOrAlter(definition, () -> {});
            }
        }
        if (!swappedOut) {
            drop(previous);
        }
        return true;
    }

    private void rename(TableId previous, TableId source) throws SQLException {
        TableName name = nameMapper.targetOf(source);
        Optional<TargetTable> moving = dialect.describe(connection, nameMapper.targetOf(previous))
                .filter(table -> !ownership.hasOtherOwner(table, previous));
        if (moving.isEmpty()) {
            if (find(source).isEmpty() && context.canRepair()) {
                context.requestRows(source);
            } else if (find(source).isEmpty()) {
                context.warn(
                        "renamed " + source,
                        previous + " was renamed to " + source + ". The copy lacks the rows from before the rename.");
            }
            return;
        }
        ownership.claim(moving.get(), previous);
        // The new name was free in the source, so a target table of that name is left over from a drop that the sink
        // did not see.
        if (!moving.get().name().equals(name)
                && find(source).filter(TargetTable::isCreatedBySink).isPresent()) {
            drop(source);
        }
        dialect.prepareTableName(connection, name);
        String comment = moving.get().isCreatedBySink()
                ? ownership.commentFor(source)
                : moving.get().comment();
        executeDdl(dialect.rename(moving.get().name(), name, comment));
    }

    private void alter(TableId source, TableDelta delta) throws SQLException {
        if (delta.needsRepair) {
            context.requestRepair(source);
        }
        if (delta.isNeeded()) {
            executeDdl(dialect.alter(delta));
        }
    }

    private void executeDdl(List<String> statements) throws SQLException {
        executeAll(connection, statements);
        dialect.discardPreparedStatements(connection);
    }

    public static boolean isEmpty(TargetConnection connection, Dialect dialect, TargetTable table) throws SQLException {
        return !connection.exists("SELECT 1 FROM " + dialect.quote(table.name()) + " LIMIT 1");
    }

    static void executeAll(TargetConnection connection, List<String> statements) throws SQLException {
        for (String statement : statements) {
            try {
                connection.executeWithoutTimeout(statement);
            } catch (SQLException e) {
                if (!connection.errors().isCausedByStatement(e)
                        || connection.errors().isConcurrentCreate(e)) {
                    throw e;
                }
                String shown = statement.replaceAll(" COMMENT '(?:[^']|'')*+'", "");
                throw new TargetMismatchException(
                        connection.errors().serverMessage(e) + ", in response to " + shown,
                        (String.valueOf(e.getMessage()).contains("Row size too large")
                                        ? "Grant the sink's user SESSION_VARIABLES_ADMIN, which it needs for so wide a table; or create"
                                        : "Create")
                                + " or alter the table in the target yourself, and start the sink");
            }
        }
    }
}
