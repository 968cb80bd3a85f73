package dev.cistern.runtime.search;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.api.storage.Order;
import dev.cistern.api.storage.RecordFilter;
import dev.cistern.api.storage.SearchTerms;
import dev.cistern.runtime.search.Lineage.Move;
import dev.cistern.runtime.search.Lineage.Span;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Selects the changes of every row that has had a key, also under its other keys and its table's other names. */
final class RowHistory {
    private static final Set<Op> TABLE_OPS = EnumSet.of(Op.TRUNCATE, Op.DDL, Op.GAP, Op.STATEMENT);

    private final ChangeLog log;
    private final long end;
    private final List<Span<TableId>> names;
    private final List<TableDefinition> definitions;

    private RowHistory(ChangeLog log, TableId table) {
        this.log = log;
        end = log.status().nextOffset();
        List<Move<TableId>> renames = all(new RecordFilter(
                        Set.of(SearchTerms.RENAMES), record -> record.op() == Op.DDL))
                .map(RowHistory::tableMoveOf)
                .filter(move -> move.from() != null && move.to() != null && involves(move, table))
                .toList();
        names = Lineage.of(table, renames, this::nearestTableMove);
        definitions = log.keyDefinitions(names.stream().map(Span::name).collect(Collectors.toSet())::contains);
    }

    static RecordFilter filterOf(ChangeLog log, TableFilter tables, String key) {
        KeyParameter parameter = KeyParameter.parse(key);
        return KeyParameter.tableIn(
                        tables, log.keyDefinitions(tables::includes).stream().map(TableDefinition::id))
                .map(table -> new RowHistory(log, table).filterOf(parameter))
                .orElse(new RecordFilter(Set.of(), record -> false));
    }

    private RecordFilter filterOf(KeyParameter parameter) {
        List<TableDefinition> withColumns =
                definitions.stream().filter(table -> !table.key().isEmpty()).toList();
        List<String> given = parameter.resolve(withColumns.isEmpty() ? definitions : withColumns);
        // The same text can be different values to the definitions, as 007 is to an integer and to a string.
        Set<List<String>> keys = withColumns.stream()
                .flatMap(table -> KeyValues.toRow(table, given).map(row -> KeyValues.of(table, row)).stream())
                .collect(Collectors.toSet());
        Map<List<String>, List<Span<List<String>>>> spans = keys.stream()
                .flatMap(key -> Lineage.of(key, keyChangesOf(key), this::nearestRowMove).stream())
                .collect(Collectors.groupingBy(Span::name));
        Set<Long> terms = RecordSelector.termsOf(definitions, TABLE_OPS);
        spans.keySet().forEach(key -> termsOf(key).forEach(terms::add));
        return new RecordFilter(terms, record -> {
            Move<List<String>> images = imagesOf(record);
            return images == null
                    ? mayChangeAnyRow(record)
                    : Stream.of(images.from(), images.to())
                            .filter(Objects::nonNull)
                            .flatMap(key -> spans.getOrDefault(key, List.of()).stream())
                            .anyMatch(span -> span.contains(record.offset()));
        });
    }

    private List<Move<List<String>>> keyChangesOf(List<String> key) {
        Set<Long> terms = termsOf(key).map(SearchTerms::ofKeyChange).collect(Collectors.toSet());
        return all(new RecordFilter(terms, record -> record.op() == Op.UPDATE && moves(record, key)))
                .map(record -> requireNonNull(imagesOf(record)))
                .toList();
    }

    private Optional<Move<List<String>>> nearestRowMove(List<String> key, long offset, Order direction) {
        RecordFilter filter = new RecordFilter(termsOf(key).collect(Collectors.toSet()), record -> moves(record, key));
        return nearest(filter, offset, direction).map(this::imagesOf);
    }

    private Optional<Move<TableId>> nearestTableMove(TableId name, long offset, Order direction) {
        Set<Long> terms = RecordSelector.termsOf(List.of(TableDefinition.nameOnly(name)), Set.of(Op.DDL));
        RecordFilter filter =
                new RecordFilter(terms, record -> record.op() == Op.DDL && involves(tableMoveOf(record), name));
        return nearest(filter, offset, direction).map(RowHistory::tableMoveOf);
    }

    private boolean moves(LogRecord record, List<String> key) {
        TableSchema schema = record.schema();
        boolean mayMove = schema != null
                && (record.op() == Op.INSERT
                        || record.op() == Op.DELETE
                        || SearchTerms.changesKey(record, schema.definition()));
        Move<List<String>> images = mayMove ? imagesOf(record) : null;
        return images != null && involves(images, key);
    }

    /** The keys before and after a record; null unless it has a row of the followed table. */
    private @Nullable Move<List<String>> imagesOf(LogRecord record) {
        TableSchema schema = record.schema();
        Op op = record.op();
        if (schema == null || !(op.hasBefore() || op.hasAfter()) || !isFollowed(schema.table(), record.offset())) {
            return null;
        }
        return new Move<>(
                record.offset(),
                op.hasBefore() ? KeyValues.of(schema.definition(), record.before()) : null,
                op.hasAfter() ? KeyValues.of(schema.definition(), record.after()) : null);
    }

    /** Whether a record may have changed the row with no record of that change. */
    private boolean mayChangeAnyRow(LogRecord record) {
        TableSchema schema = record.schema();
        if (!TABLE_OPS.contains(record.op()) || (schema != null && !isFollowed(schema.table(), record.offset()))) {
            return false;
        }
        Fields fields = record.fields();
        return switch (record.op()) {
            case TRUNCATE -> fields.number(Field.EXPANDED).isEmpty();
            case DDL ->
                fields.number(Field.DROPPED).isPresent()
                        || (fields.text(Field.UNLOGGED).isPresent()
                                && fields.number(Field.DIFFERENCES_FOLLOW).isEmpty());
            default -> true;
        };
    }

    private boolean isFollowed(TableId table, long offset) {
        for (Span<TableId> span : names) {
            if (span.contains(offset) && span.name().equals(table)) {
                return true;
            }
        }
        return false;
    }

    private Stream<Long> termsOf(List<String> key) {
        return definitions.stream()
                .flatMap(table -> KeyValues.toRow(table, key).map(new SearchTerms(table)::ofKey).stream());
    }

    private Stream<LogRecord> all(RecordFilter filter) {
        return RecordSearch.stream(log.search(filter, log.status().firstOffset(), end, Order.OLDEST_FIRST));
    }

    private Optional<LogRecord> nearest(RecordFilter filter, long offset, Order direction) {
        LogCursor cursor = direction == Order.OLDEST_FIRST
                ? log.search(filter, offset + 1, end, direction)
                : log.search(filter, log.status().firstOffset(), offset, direction);
        return Optional.ofNullable(cursor.next());
    }

    /** DDL that neither creates, renames nor drops its table moves no name. */
    private static Move<TableId> tableMoveOf(LogRecord ddl) {
        TableSchema schema = ddl.schema();
        if (schema == null) {
            return new Move<>(ddl.offset(), null, null);
        }
        Fields fields = ddl.fields();
        TableId previous = schema.table().beforeRename(fields).orElse(null);
        if (fields.number(Field.DROPPED).isPresent()) {
            return new Move<>(ddl.offset(), requireNonNullElse(previous, schema.table()), null);
        }
        return new Move<>(
                ddl.offset(),
                previous,
                previous != null || fields.number(Field.CREATED).isPresent() ? schema.table() : null);
    }

    private static <N> boolean involves(Move<N> move, N name) {
        return name.equals(move.from()) != name.equals(move.to());
    }
}
