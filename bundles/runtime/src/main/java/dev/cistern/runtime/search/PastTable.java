package dev.cistern.runtime.search;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RemovedRange;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.Order;
import dev.cistern.api.storage.RecordFilter;
import dev.cistern.api.storage.SearchTerms;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What has happened to a kept table since an offset. Its rows at that offset are the current ones with those changes
 * reversed, so the constructor refuses a table whose changes the log does not hold in full. Not thread-safe.
 */
final class PastTable {
    /** What a row takes in a hash map, besides its bytes. */
    private static final int ENTRY_BYTES = 200;

    private static final Set<Op> EVENTS = EnumSet.of(Op.DDL, Op.TRUNCATE, Op.GAP, Op.STATEMENT);

    /** The table's name and the changes of its columns, from one of its DDL records on. */
    private record Version(long fromOffset, TableId name, ColumnChanges changes) {}

    final TableDefinition current;

    private final ChangeLog log;
    private final long from;
    private final long to;

    /** Oldest first. The first one starts at {@link #from}. */
    private final List<Version> versions = new ArrayList<>();

    private final Map<Long, int[]> columnsBySchema = new HashMap<>();

    /** The definition at {@link #from}; null if the table did not exist. */
    private final @Nullable TableDefinition past;

    PastTable(ChangeLog log, TableDefinition current, long from, long to) {
        this.log = log;
        this.current = current;
        this.from = from;
        this.to = to;
        past = readVersions() ? findPastDefinition() : null;
    }

    /** Empty if the table did not exist yet, or has never had a row. */
    Optional<TableDefinition> definition() {
        return Optional.ofNullable(past).filter(table -> !table.columns().isEmpty());
    }

    /** Selects the row changes since the offset: all of them, or those that may be of one key. */
    Stream<LogRecord> changes(@Nullable List<String> key) {
        Set<TableId> names = versions.stream().map(Version::name).collect(Collectors.toSet());
        List<TableDefinition> definitions = log.keyDefinitions(names::contains);
        Set<Long> terms = key == null
                ? RecordSelector.termsOf(definitions, EnumSet.of(Op.INSERT, Op.UPDATE, Op.DELETE))
                : definitions.stream()
                        .flatMap(table -> KeyValues.toRow(table, key).map(new SearchTerms(table)::ofKey).stream())
                        .collect(Collectors.toSet());
        // A snapshot's derived deletes are of rows that had vanished in an earlier gap.
        RecordFilter filter = new RecordFilter(
                terms,
                record -> record.op().changesRow()
                        && requireNonNull(record.schema()).table().equals(versions.get(versionAt(record.offset())).name)
                        && !record.transaction().id().startsWith(TransactionInfo.SNAPSHOT_PREFIX));
        return RecordSearch.stream(log.search(filter, from, to, Order.OLDEST_FIRST));
    }

    /** Refuses a change that cannot be reversed, and returns the memory that reversing it takes. */
    long check(LogRecord change) {
        if (change.transaction().id().startsWith(TransactionInfo.REPAIR_PREFIX)) {
            throw unknown("a repair found changes that the source had not logged", change.offset());
        }
        int[] columns = columnsOf(change);
        Row image = change.op().hasBefore() ? change.before() : change.after();
        TableDefinition table = requireNonNull(past);
        for (int column = 0; column < columns.length; column++) {
            boolean needed = change.op().hasBefore()
                    || table.key().isEmpty()
                    || table.key().contains(column);
            if (needed && !image.isKnown(columns[column])) {
                throw unknown(
                        "the source did not send the value of "
                                + table.columns().get(column).name(),
                        change.offset());
            }
        }
        return change.sizeBytes() + (change.op() == Op.UPDATE ? 2L : 1L) * ENTRY_BYTES;
    }

    /** For each column of the past definition, its index in a change's images. */
    int[] columnsOf(LogRecord change) {
        TableSchema schema = requireNonNull(change.schema());
        // DDL can lead back to an earlier schema id with other columns behind its names.
        int version = versionAt(change.offset());
        return columnsBySchema.computeIfAbsent(
                (long) schema.id() * versions.size() + version, unused -> columnsIn(schema.definition(), version));
    }

    /** For each column of the past definition, its index in the kept rows. */
    int[] keptColumns() {
        return columnsIn(current, versions.size() - 1);
    }

    private int[] columnsIn(TableDefinition later, int version) {
        TableDefinition table = requireNonNull(past);
        long offset = versions.get(version).fromOffset;
        int[] indexes = new int[table.columns().size()];
        for (int i = 0; i < indexes.length; i++) {
            Column column = table.columns().get(i);
            String name = column.name();
            for (Version step : versions.subList(1, version + 1)) {
                if (step.changes.dropped().contains(name)) {
                    throw unknown("its column " + name + " was dropped", step.fromOffset);
                }
                name = step.changes.renamed().getOrDefault(name, name);
            }
            indexes[i] = later.indexOf(name);
            if (indexes[i] < 0 || later.columns().get(indexes[i]).type() != column.type()) {
                throw unknown("its column " + column.name() + " was dropped, hidden or converted", offset);
            }
        }
        if (!table.key().stream().map(column -> indexes[column]).toList().equals(later.key())) {
            throw unknown("its key was changed", offset);
        }
        return indexes;
    }

    private int versionAt(long offset) {
        int version = versions.size() - 1;
        while (version > 0 && versions.get(version).fromOffset > offset) {
            version--;
        }
        return version;
    }

    /** Walks back through the table's DDL, and returns false if it reaches the table's creation. */
    private boolean readVersions() {
        TableId name = current.id();
        boolean existed = true;
        for (LogRecord event = lastEvent(name, to); event != null; event = lastEvent(name, event.offset())) {
            TableSchema schema = event.schema();
            Fields fields = event.fields();
            if (event.op() == Op.DDL && schema != null) {
                if (!schema.table().equals(name) || fields.number(Field.DROPPED).isPresent()) {
                    throw unknown("another table had its name", event.offset());
                }
                if (fields.text(Field.UNLOGGED).isPresent()
                        && (RemovedRange.allOf(fields).isEmpty()
                                || fields.number(Field.DIFFERENCES_FOLLOW).isEmpty())) {
                    throw unknown("DDL " + fields.text(Field.UNLOGGED).orElseThrow(), event.offset());
                }
                existed &= fields.number(Field.CREATED).isEmpty();
                versions.add(0, new Version(event.offset(), name, ColumnChanges.of(fields)));
                name = name.beforeRename(fields).orElse(name);
            } else if (existed && fields.number(Field.EXPANDED).isEmpty()) {
                throw unknown(
                        event.op() == Op.TRUNCATE
                                ? "it was truncated before its rows were kept"
                                : "changes are missing",
                        event.offset());
            }
        }
        versions.add(0, new Version(from, name, ColumnChanges.of(Fields.NONE)));
        return existed;
    }

    private @Nullable LogRecord lastEvent(TableId name, long before) {
        Set<Long> terms = RecordSelector.termsOf(List.of(TableDefinition.nameOnly(name)), EVENTS);
        return log.search(
                        new RecordFilter(
                                terms,
                                record -> EVENTS.contains(record.op()) && RecordSelector.isOf(name::equals, record)),
                        from,
                        before,
                        Order.NEWEST_FIRST)
                .next();
    }

    /** The definition is that of the table's last record before its first DDL since the offset. */
    private TableDefinition findPastDefinition() {
        if (versions.size() == 1) {
            return current;
        }
        TableId name = versions.get(0).name;
        Set<Long> terms = RecordSelector.termsOf(List.of(TableDefinition.nameOnly(name)), EnumSet.allOf(Op.class));
        RecordFilter described = new RecordFilter(terms, record -> {
            TableSchema schema = record.schema();
            return schema != null
                    && schema.table().equals(name)
                    && !schema.columns().isEmpty();
        });
        long firstDdl = versions.get(1).fromOffset;
        LogRecord last = log.search(described, log.status().firstOffset(), firstDdl, Order.NEWEST_FIRST)
                .next();
        if (last == null) {
            throw unknown("the log does not have its columns from before the DDL", firstDdl);
        }
        return requireNonNull(last.schema()).definition();
    }

    private CisternException unknown(String cause, long offset) {
        return CisternException.conflict(
                "The rows of " + current.id() + " at offset " + from + " are not known, because " + cause
                        + " at offset " + offset,
                "Give a later time or offset, or leave the table out");
    }
}
