package dev.cistern.runtime.snapshot;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.runtime.commit.RowKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What some changes do to rows that were read before, between or after them. */
final class ChunkReconciler {
    private final TableDefinition definition;
    private final Set<Integer> compatibleSchemas = new HashSet<>();

    /** The log already says all about these rows, or they are strays. */
    private final Set<RowKey> superseded = new HashSet<>();

    /** The newest image that has each column; null where none has. */
    private final Map<RowKey, @Nullable Row[]> updated = new HashMap<>();

    private final Set<RowKey> movedKeys = new HashSet<>();

    ChunkReconciler(TableDefinition definition) {
        this.definition = definition;
    }

    /** Whether an update leaves a consumer that lacked the row without some of its values. */
    static boolean isPartial(Row after) {
        return after.isQualified() && IntStream.range(0, after.size()).anyMatch(after::isAbsent);
    }

    /** Takes the next change; false if it does not fit the definition. */
    boolean add(LogRecord change) {
        if (!isCompatible(requireNonNull(change.schema()))) {
            return false;
        }
        List<Integer> key = definition.key();
        RowKey newKey = RowKey.of(change.op().hasAfter() ? change.after() : change.before(), key);
        if (change.op() != Op.UPDATE) {
            superseded.add(newKey);
            return true;
        }
        RowKey oldKey = RowKey.of(change.before(), key);
        if (oldKey.equals(newKey)) {
            overlay(newKey, change.copy().after());
        } else {
            superseded.add(oldKey);
            superseded.add(newKey);
            if (isPartial(change.after())) {
                movedKeys.add(newKey);
            }
        }
        return true;
    }

    boolean isEmpty() {
        return superseded.isEmpty() && updated.isEmpty();
    }

    /** Whether a read of this key may have come before the row took it. */
    boolean needsReread(RowKey key) {
        return movedKeys.contains(key);
    }

    /** Writes a row as it is after the changes; false if it is to be left out. */
    boolean write(Row read, CellWriter out) {
        RowKey key = RowKey.of(read, definition.key());
        if (superseded.contains(key)) {
            return false;
        }
        @Nullable Row[] newer = updated.get(key);
        for (int column = 0; column < read.size(); column++) {
            Row row = newer == null ? read : requireNonNullElse(newer[column], read);
            if (row.isNull(column)) {
                out.sqlNull();
            } else {
                out.bytes(row.array(), row.offset(column), row.length(column));
            }
        }
        return true;
    }

    private void overlay(RowKey key, Row after) {
        @Nullable Row[] newest = updated.computeIfAbsent(key, unused -> new Row[after.size()]);
        for (int column = 0; column < after.size(); column++) {
            if (!after.isAbsent(column)) {
                newest[column] = after;
            }
        }
    }

    /** The log's definition and the catalogue's may differ in what has no bearing on values, such as defaults. */
    private boolean isCompatible(TableSchema schema) {
        return compatibleSchemas.contains(schema.id())
                || (typesOf(schema.definition()).equals(typesOf(definition)) && compatibleSchemas.add(schema.id()));
    }

    private static List<String> typesOf(TableDefinition table) {
        return table.columns().stream()
                .map(column -> column.name() + " " + column.type())
                .toList();
    }
}
