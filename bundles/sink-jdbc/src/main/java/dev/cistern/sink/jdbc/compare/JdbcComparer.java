package dev.cistern.sink.jdbc.compare;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.sink.CopyComparer;
import dev.cistern.api.sink.Differences;
import dev.cistern.api.sink.Differences.Difference;
import dev.cistern.api.sink.Differences.Kind;
import dev.cistern.api.sink.SourceChunk;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TargetMismatchException;
import dev.cistern.sink.jdbc.dialect.TargetTable;
import dev.cistern.sink.jdbc.rows.ChangeBatch;
import dev.cistern.sink.jdbc.rows.RowChange;
import dev.cistern.sink.jdbc.rows.TableBinding;
import dev.cistern.sink.jdbc.tables.ExistingRows;
import dev.cistern.sink.jdbc.tables.SeenKeys;
import dev.cistern.sink.jdbc.tables.TargetTables;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Compares the copy on the sink's own connection, so that it sees the target exactly between two batches. If a table is
 * matched by key, its extra rows are found at the end, as those whose keys were neither read nor written.
 *
 * @param onKeyTableChange makes the sink's writer look for the key table again
 */
public record JdbcComparer(
        TargetConnection connection,
        Dialect dialect,
        TargetTables tables,
        ChangeBatch batch,
        SeenKeys seenKeys,
        boolean nullsZeroDates,
        Runnable onKeyTableChange)
        implements CopyComparer {
    private interface Work<T> {
        T run() throws SQLException;
    }

    @Override
    public void begin(TableSchema schema, Matching matching) {
        end();
        TableDefinition definition = schema.definition();
        inTransaction(() -> {
            Optional<TargetTable> table = tables.find(schema.table())
                    .filter(found -> lackedColumns(definition, found).isEmpty());
            if (matching == Matching.BY_KEY
                    && table.isPresent()
                    && !definition.key().isEmpty()) {
                TableBinding binding = new TableBinding(dialect, definition, table.get(), nullsZeroDates);
                seenKeys.begin(schema.table(), table.get(), binding.keyNames());
                onKeyTableChange.run();
            }
            return table;
        });
    }

    @Override
    public Optional<Differences> compare(SourceChunk chunk, Matching matching, boolean forRepair) {
        TableDefinition definition = chunk.schema().definition();
        return inTransaction(() -> {
            Differences differences = new Differences();
            TargetTable table = tables.find(definition.id()).orElse(null);
            if (table == null || !lackedColumns(definition, table).isEmpty()) {
                Difference each = table == null
                        ? KeylessComparison.row(Kind.MISSING)
                        : new Difference(Kind.DIFFERENT, Map.of(), lackedColumns(definition, table), null);
                chunk.forEachRow(record -> differences.add(each));
                return Optional.of(differences);
            }
            // With existing.rows=keep, a user's table may hold the rows of other sinks.
            boolean shared = !table.isCreatedBySink() && tables.ownership().existingRows() == ExistingRows.KEEP;
            if (!compare(chunk, matching, table, differences, shared ? extra -> {} : differences::add)) {
                return Optional.empty();
            }
            if (forRepair && differences.count(Kind.EXTRA) > 0) {
                tables.ownership().mayDelete(table, "TRUE"); // Throws if the user must decide first.
            }
            return Optional.of(differences);
        });
    }

    @Override
    public void end() {
        if (seenKeys.isActive()) {
            inTransaction(() -> {
                seenKeys.dropKeyTable();
                onKeyTableChange.run();
                return seenKeys;
            });
        }
    }

    /** Returns false if the chunk cannot be matched by range, or if the table's key table is gone. */
    private boolean compare(
            SourceChunk chunk,
            Matching matching,
            TargetTable table,
            Differences differences,
            Consumer<Difference> extras)
            throws SQLException {
        TableDefinition definition = chunk.schema().definition();
        TableBinding binding = new TableBinding(dialect, definition, table, nullsZeroDates);
        CanonicalRows target = new CanonicalRows(connection, dialect, binding);
        if (definition.key().isEmpty()) {
            new KeylessComparison(target).run(chunk, differences, extras);
            return true;
        }
        if (matching == Matching.BY_RANGE) {
            KeyRange range = new KeyRange(dialect, binding, chunk);
            return range.isReadable()
                    && (target.equalsInOrder(range.firstRows(), range.parameters(), chunk)
                            || new KeyedComparison(dialect, binding, target, chunk)
                                    .compareRange(range, differences, extras));
        }
        Optional<TargetTable> keyTable = seenKeys.keyTableOf(definition.id());
        if (keyTable.isEmpty()) {
            return false;
        }
        KeyedComparison comparison = new KeyedComparison(dialect, binding, target, chunk);
        comparison.compareByKey(differences);
        TableBinding keys = binding.bindKeyTable(keyTable.get(), dialect);
        for (RowChange row : comparison.rows()) {
            // A key that is too long for the table is missing from it, and would not fit the key table either.
            if (!binding.isKeyTooLong(row)) {
                batch.add(row.keyOnly(keys));
            }
        }
        batch.flush();
        if (chunk.endsWith().isEmpty()) {
            target.read(seenKeys.unseenRowCondition(table), List.of(), row -> extras.accept(comparison.extra(row)));
        }
        return true;
    }

    private static List<String> lackedColumns(TableDefinition definition, TargetTable table) {
        List<String> names = definition.columns().stream().map(Column::name).toList();
        return names.stream()
                .filter(name -> table.column(name, names).isEmpty())
                .toList();
    }

    private <T> T inTransaction(Work<T> work) {
        try {
            T result = work.run();
            connection.commit();
            return result;
        } catch (SQLException e) {
            throw connection.errors().translate(e);
        } catch (TargetMismatchException e) {
            throw e.toFailure();
        }
    }
}
