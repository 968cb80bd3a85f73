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

    private final TargetConnection link;
    private final Dialect dialect;
    private final TableNameMapper placement;
    private final TableOwnership ownership;
    private final SinkContext delivery;

    public TargetTables(
            TargetConnection link, TableNameMapper placement, TableOwnership ownership, SinkContext delivery) {
        this.ownership = ownership;
        this.link = link;
        this.dialect = link.dialect();
        this.placement = placement;
        this.delivery = delivery;
    }

    /** Makes or alters a table so that it takes the rows of a definition. */
    public TargetTable fit(TableDefinition definition, Preparation preparation) throws SQLException {
        return fit(definition, preparation, false);
    }

    /** Removes every row, within the transaction. TRUNCATE would commit, or show others an empty table too early. */
    public void empty(TableId source) throws SQLException {
        Optional<TargetTable> table = find(source);
        if (table.isPresent()) {
            delete(table.get(), "TRUE");
        }
    }

    /** Removes the rows that the source does not have, as far as the user has allowed it. */
    public void delete(TargetTable table, String condition) throws SQLException {
        if (ownership.mayDelete(table, condition)) {
            run(link, List.of("DELETE FROM " + dialect.quote(table.name()) + " WHERE " + condition));
        }
    }

    /** Does what a {@code ddl} record says. */
    public void follow(LogRecord ddl, TableDefinition definition) throws SQLException {
        TableId source = definition.id();
        Fields fields = ddl.fields();
        if (fields.number(Field.DROPPED).isPresent()) {
            drop(source);
            return;
        }
        Optional<String> formerName = fields.text(Field.RENAMED_FROM);
        if (formerName.isPresent()) {
            String namespace = fields.text(Field.MOVED_FROM).orElse(source.namespace());
            rename(
                    source.schema() == null
                            ? TableId.of(namespace, formerName.get())
                            : new TableId(source.database(), namespace, formerName.get()),
                    source);
        }
        Optional<TargetTable> table = find(source);
        if (table.isPresent()) {
            alter(SchemaDiffer.told(table.get(), ColumnChanges.of(fields)));
            fields.text(Field.UNLOGGED)
                    .ifPresent(
                            what -> delivery.warn(
                                    "unlogged " + source,
                                    "The copy of " + source + " may differ since offset " + ddl.offset() + ": DDL "
                                            + what
                                            + " in the source, which its log does not show. cdc:snapshot copies the table again."));
        }
        if (!definition.columns().isEmpty()) {
            fit(definition, () -> {}, true);
        }
    }

    private TargetTable fit(TableDefinition definition, Preparation preparation, boolean atDdl) throws SQLException {
        Optional<TargetTable> found = find(definition.id());
        if (found.isEmpty()) {
            create(definition);
            return find(definition.id()).orElseThrow();
        }
        SchemaDiffer reshaping = new SchemaDiffer(dialect, definition, found.get(), atDdl);
        if (!reshaping.ofEmptyTable().isNeeded()) {
            return found.get();
        }
        preparation.run();
        alter(isEmpty(link, found.get()) ? reshaping.ofEmptyTable() : reshaping.keepingRows());
        return find(definition.id()).orElseThrow();
    }

    public Optional<TargetTable> find(TableId source) throws SQLException {
        Optional<TargetTable> found = dialect.describe(link, placement.of(source));
        if (found.isPresent()) {
            ownership.claim(found.get(), source);
        }
        return found;
    }

    /** Shares out the room in a key anew, so that it takes values of these lengths. Returns whether it could. */
    public boolean widenKey(
            TargetTable table, Map<String, Integer> lengths, Optional<TargetTable> seenKeys, Preparation preparation)
            throws SQLException {
        List<String> statements = dialect.widenKey(link, table, lengths, seenKeys);
        if (!statements.isEmpty()) {
            preparation.run();
            // The rows that were still buffered count too.
            statements = dialect.widenKey(link, table, lengths, seenKeys);
            run(link, statements);
        }
        return !statements.isEmpty();
    }

    private void create(TableDefinition definition) throws SQLException {
        TableName name = placement.of(definition.id());
        List<ColumnType> types = dialect.typesOf(definition);
        List<String> names = definition.columns().stream().map(Column::name).toList();
        List<String> statements = dialect.create(
                name,
                IntStream.range(0, names.size())
                        .mapToObj(i -> new TableDelta.Defined(names.get(i), types.get(i), null))
                        .toList(),
                definition.key().stream().map(names::get).toList(),
                ownership.markOf(definition.id()));
        if (!dialect.commitsAtDdl() && link.holdsTables()) {
            dialect.makeRoomFor(link, name);
            run(link, statements);
            return;
        }
        // On another connection, it commits no part of a source transaction, and is there to be altered if a row is
        // refused.
        try (TargetConnection aside = new TargetConnection(dialect)) {
            aside.open();
            dialect.makeRoomFor(aside, name);
            run(aside, statements);
            aside.commit();
        }
    }

    private void drop(TableId source) throws SQLException {
        Optional<TargetTable> table = dialect.describe(link, placement.of(source));
        if (table.isEmpty() || ownership.isAnothers(table.get(), source)) {
            return;
        }
        if (!table.get().isOwn()) {
            empty(source);
        } else if (ownership.mayDelete(find(source).orElseThrow(), "TRUE")) {
            run(link, List.of("DROP TABLE " + dialect.quote(table.get().name())));
            dialect.forgetStatements(link);
        }
    }

    private void rename(TableId former, TableId source) throws SQLException {
        TableName name = placement.of(source);
        Optional<TargetTable> moving =
                dialect.describe(link, placement.of(former)).filter(table -> !ownership.isAnothers(table, former));
        if (moving.isEmpty()) {
            if (find(source).isEmpty()) {
                delivery.warn(
                        "renamed " + source,
                        former + " was renamed to " + source
                                + ". The copy has none of the rows that it had by then; cdc:snapshot copies them.");
            }
            return;
        }
        ownership.claim(moving.get(), former);
        // The source has no table of that name, so the copy of one was left when it was dropped unseen.
        if (!moving.get().name().equals(name)
                && find(source).filter(TargetTable::isOwn).isPresent()) {
            drop(source);
        }
        dialect.makeRoomFor(link, name);
        String comment =
                moving.get().isOwn() ? ownership.markOf(source) : moving.get().comment();
        run(link, dialect.rename(moving.get().name(), name, comment));
        dialect.forgetStatements(link);
    }

    private void alter(TableDelta alteration) throws SQLException {
        if (alteration.isNeeded()) {
            run(link, dialect.alter(alteration));
            dialect.forgetStatements(link);
        }
    }

    static boolean isEmpty(TargetConnection link, TargetTable table) throws SQLException {
        return link.query("SELECT 1 FROM " + link.dialect().quote(table.name()) + " LIMIT 1", row -> true)
                .isEmpty();
    }

    static void run(TargetConnection on, List<String> statements) throws SQLException {
        for (String statement : statements) {
            try {
                on.executeAtLength(statement);
            } catch (SQLException e) {
                if (!on.failures().blamesStatement(e) || on.failures().isRace(e)) {
                    throw e;
                }
                String shown = statement.replaceAll(" COMMENT '(?:[^']|'')*+'", "");
                throw new TargetMismatchException(
                        on.failures().said(e) + ", to " + shown,
                        (String.valueOf(e.getMessage()).contains("Row size too large")
                                        ? "Grant the sink's user SESSION_VARIABLES_ADMIN, with which it can make so wide a table; or make"
                                        : "Make")
                                + " the table fit in the target yourself, and start the sink");
            }
        }
    }
}
