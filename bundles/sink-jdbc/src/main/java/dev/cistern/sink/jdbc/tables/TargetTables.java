package dev.cistern.sink.jdbc.tables;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.ColumnType;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TableDelta;
import dev.cistern.sink.jdbc.dialect.TableName;
import dev.cistern.sink.jdbc.dialect.TargetMismatchException;
import dev.cistern.sink.jdbc.dialect.TargetTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The copy's tables. Each step looks at what the target holds first, so that it can be repeated after a crash. Only tables
 * and columns that a sink made are ever dropped or given another type.
 */
public final class TargetTables {
    /** What must happen before a table is altered. */
    public interface Preparation {
        void run() throws SQLException;
    }

    private final TargetConnection connection;
    private final Dialect dialect;
    private final TableNameMapper nameMapper;
    private final TableOwnership ownership;
    private final SinkContext context;

    public TargetTables(
            TargetConnection connection, TableNameMapper nameMapper, TableOwnership ownership, SinkContext context) {
        this.ownership = ownership;
        this.connection = connection;
        this.dialect = connection.dialect();
        this.nameMapper = nameMapper;
        this.context = context;
    }

    /** Makes or alters a table so that it takes the rows of a definition. */
    public TargetTable createOrAlter(TableDefinition definition, Preparation preparation) throws SQLException {
        return createOrAlter(definition, preparation, false);
    }

    /** Removes every row, within the transaction. TRUNCATE would commit, or show others an empty table too early. */
    public void deleteAllRows(TableId source) throws SQLException {
        Optional<TargetTable> table = find(source);
        if (table.isPresent()) {
            delete(table.get(), "TRUE");
        }
    }

    /** Removes the rows that the source does not have, as far as the user has allowed it. */
    public void delete(TargetTable table, String condition) throws SQLException {
        if (ownership.mayDelete(table, condition)) {
            executeAll(connection, List.of("DELETE FROM " + dialect.quote(table.name()) + " WHERE " + condition));
        }
    }

    /** Does what a {@code ddl} record says. */
    public void applyDdl(LogRecord ddl, TableDefinition definition) throws SQLException {
        TableId source = definition.id();
        Fields fields = ddl.fields();
        if (fields.number(Field.DROPPED).isPresent()) {
            drop(source);
            return;
        }
        Optional<String> previousName = fields.text(Field.RENAMED_FROM);
        if (previousName.isPresent()) {
            String namespace = fields.text(Field.MOVED_FROM).orElse(source.namespace());
            rename(
                    source.schema() == null
                            ? TableId.of(namespace, previousName.get())
                            : new TableId(source.database(), namespace, previousName.get()),
                    source);
        }
        Optional<TargetTable> table = find(source);
        if (table.isPresent()) {
            alter(SchemaDiffer.ofDdl(table.get(), ColumnChanges.of(fields)));
            fields.text(Field.UNLOGGED)
                    .ifPresent(
                            what -> context.warn(
                                    "unlogged " + source,
                                    "The copy of " + source + " may differ since offset " + ddl.offset() + ": DDL "
                                            + what
                                            + " in the source, which its log does not show. cdc:snapshot copies the table again."));
        }
        if (!definition.columns().isEmpty()) {
            createOrAlter(definition, () -> {}, true);
        }
    }

    private TargetTable createOrAlter(TableDefinition definition, Preparation preparation, boolean atDdl)
            throws SQLException {
        Optional<TargetTable> found = find(definition.id());
        if (found.isEmpty()) {
            create(definition);
            return find(definition.id()).orElseThrow();
        }
        SchemaDiffer differ = new SchemaDiffer(dialect, definition, found.get(), atDdl);
        if (!differ.forEmptyTable().isNeeded()) {
            return found.get();
        }
        preparation.run();
        alter(isEmpty(connection, found.get()) ? differ.forEmptyTable() : differ.forTableWithRows());
        return find(definition.id()).orElseThrow();
    }

    public Optional<TargetTable> find(TableId source) throws SQLException {
        Optional<TargetTable> found = dialect.describe(connection, nameMapper.targetOf(source));
        if (found.isPresent()) {
            ownership.claim(found.get(), source);
        }
        return found;
    }

    /** Shares out the room in a key anew, so that it takes values of these lengths. Returns whether it could. */
    public boolean widenKey(
            TargetTable table, Map<String, Integer> lengths, Optional<TargetTable> seenKeys, Preparation preparation)
            throws SQLException {
        List<String> statements = dialect.widenKey(connection, table, lengths, seenKeys);
        if (!statements.isEmpty()) {
            preparation.run();
            // The rows that were still buffered count too.
            statements = dialect.widenKey(connection, table, lengths, seenKeys);
            executeAll(connection, statements);
        }
        return !statements.isEmpty();
    }

    private void create(TableDefinition definition) throws SQLException {
        TableName name = nameMapper.targetOf(definition.id());
        List<ColumnType> types = dialect.typesOf(definition);
        List<String> names = definition.columns().stream().map(Column::name).toList();
        List<String> statements = dialect.create(
                name,
                IntStream.range(0, names.size())
                        .mapToObj(i -> new TableDelta.ColumnSpec(names.get(i), types.get(i), null))
                        .toList(),
                definition.key().stream().map(names::get).toList(),
                ownership.commentFor(definition.id()));
        if (!dialect.commitsAtDdl() && connection.holdsTableLocks()) {
            dialect.prepareTableName(connection, name);
            executeAll(connection, statements);
            return;
        }
        // On another connection, it commits no part of a source transaction, and is there to be altered if a row is
        // refused.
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
            executeAll(
                    connection,
                    List.of("DROP TABLE " + dialect.quote(table.get().name())));
            dialect.discardPreparedStatements(connection);
        }
    }

    private void rename(TableId previous, TableId source) throws SQLException {
        TableName name = nameMapper.targetOf(source);
        Optional<TargetTable> moving = dialect.describe(connection, nameMapper.targetOf(previous))
                .filter(table -> !ownership.hasOtherOwner(table, previous));
        if (moving.isEmpty()) {
            if (find(source).isEmpty()) {
                context.warn(
                        "renamed " + source,
                        previous + " was renamed to " + source
                                + ". The copy has none of the rows that it had by then; cdc:snapshot copies them.");
            }
            return;
        }
        ownership.claim(moving.get(), previous);
        // The source has no table of that name, so the copy of one was left when it was dropped unseen.
        if (!moving.get().name().equals(name)
                && find(source).filter(TargetTable::isCreatedBySink).isPresent()) {
            drop(source);
        }
        dialect.prepareTableName(connection, name);
        String comment = moving.get().isCreatedBySink()
                ? ownership.commentFor(source)
                : moving.get().comment();
        executeAll(connection, dialect.rename(moving.get().name(), name, comment));
        dialect.discardPreparedStatements(connection);
    }

    private void alter(TableDelta delta) throws SQLException {
        if (delta.isNeeded()) {
            executeAll(connection, dialect.alter(delta));
            dialect.discardPreparedStatements(connection);
        }
    }

    static boolean isEmpty(TargetConnection connection, TargetTable table) throws SQLException {
        return connection
                .query("SELECT 1 FROM " + connection.dialect().quote(table.name()) + " LIMIT 1", row -> true)
                .isEmpty();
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
                        connection.errors().serverMessage(e) + ", to " + shown,
                        (String.valueOf(e.getMessage()).contains("Row size too large")
                                        ? "Grant the sink's user SESSION_VARIABLES_ADMIN, with which it can make so wide a table; or make"
                                        : "Make")
                                + " the table fit in the target yourself, and start the sink");
            }
        }
    }
}
