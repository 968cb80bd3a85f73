package dev.cistern.rows.table;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.rows.Collation;
import dev.cistern.api.rows.KeptTable;
import dev.cistern.rows.db.KeyValue;
import dev.cistern.rows.db.RowDatabase;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/** The rows and indexes of one kept table. Only its name and its accuracy may be read without the rows' lock. */
public final class StoredTable {
    private final RowDatabase db;
    private final IntUnaryOperator spaces;
    private final Completeness completeness = new Completeness();
    private final List<SecondaryIndex> indexes = new ArrayList<>();
    private final ByteWriter value = new ByteWriter();
    private final CellWriter cells = new CellWriter(value);
    private volatile RowFormat format;

    /** The default value of each column, as cells. */
    private byte[] defaults = new byte[0];

    /** {@code spaces} reserves a number of consecutive key spaces, and returns the first. */
    StoredTable(RowDatabase db, IntUnaryOperator spaces, RowFormat format) {
        this.db = db;
        this.spaces = spaces;
        this.format = format;
    }

    public TableId id() {
        return definition().id();
    }

    /** The definition of the table's latest record. It has no columns until a record has shown them. */
    public TableDefinition definition() {
        return format.definition();
    }

    public KeptTable status() {
        return new KeptTable(id(), completeness.state());
    }

    public boolean hasKey() {
        return !definition().key().isEmpty();
    }

    public RowFormat format() {
        return format;
    }

    public Completeness completeness() {
        return completeness;
    }

    /** A row of the columns' default values, in which a cell is absent if the default is not a known constant. */
    public Row defaults() {
        return Row.of(
                defaults.length > 0 ? defaults : new byte[definition().columns().size()]);
    }

    public void setDefaults(byte[] defaultCells) {
        defaults = defaultCells;
    }

    public boolean isEmpty() {
        return !db.scan(format.prefix()).iterator().hasNext();
    }

    public boolean hasIndexes() {
        return !indexes.isEmpty();
    }

    public byte[] keyOf(Row row) {
        return Keys.ofRow(format.space(), definition(), row);
    }

    public @Nullable StoredRow get(byte[] key) {
        byte[] stored = db.get(key);
        return stored == null ? null : format.decodeRow(stored);
    }

    /** Stores a row, or deletes it if it has no copies. {@code previous} is the row that the key had, if known. */
    public void put(byte[] key, @Nullable StoredRow previous, StoredRow next) {
        if (next.total() == 0) {
            delete(key, next);
            return;
        }
        format.encodeRow(next, value, cells);
        db.put(key, value);
        value.clear();
        for (SecondaryIndex index : indexes) {
            index.update(key, previous == null ? null : previous.row(), next.row());
        }
    }

    public void delete(byte[] key, StoredRow previous) {
        db.delete(key);
        indexes.forEach(index -> index.update(key, previous.row(), null));
    }

    /** Passes on each key and its row. The action may change that row. */
    public void forEach(BiConsumer<byte[], StoredRow> action) {
        RowFormat scanned = format;
        db.scan(scanned.prefix()).forEach(entry -> action.accept(entry.key(), scanned.decodeRow(entry.value())));
    }

    /** Implements {@link dev.cistern.api.rows.RowLookup#forEachMatch}. */
    public void forEachMatch(List<Integer> columns, Row values, @Nullable Collation collation, Consumer<Row> action) {
        SecondaryIndex index = indexOn(columns, collation == null ? "" : collation.name());
        index.forEachCandidate(values, collation, (indexed, key) -> {
            // Each copy of a row is looked up again, because the action may have deleted several.
            StoredRow found = get(key);
            for (long left = found == null ? 0 : found.total();
                    found != null && left > 0 && Arrays.equals(indexed, index.valuesOf(found.row()));
                    left--) {
                action.accept(found.row());
                found = left > 1 ? get(key) : null;
            }
        });
    }

    /** Adopts a definition whose columns and key hold the same values as the current one's. */
    public void describeAs(TableDefinition sameColumns) {
        format = format.with(sameColumns);
    }

    /** Adopts a definition with other columns. The rows are rewritten only if that changes their keys. */
    public void redefine(TableDefinition next, ColumnMapping mapping) {
        TableDefinition previous = definition();
        List<Integer> keySources =
                next.key().stream().map(mapping.sources()::get).toList();
        boolean sameColumns = mapping.isIdentityFor(previous);
        if (!keySources.equals(previous.key()) || (!hasKey() && !sameColumns)) {
            rewrite(next, mapping);
        } else if (sameColumns) {
            describeAs(next);
        } else {
            format = format.upgraded(next, mapping);
            List<SecondaryIndex> lost =
                    indexes.stream().filter(index -> !index.follow(mapping)).toList();
            lost.forEach(SecondaryIndex::drop);
            indexes.removeAll(lost);
        }
        if (!sameColumns) {
            defaults = new byte[0];
            completeness.abandonRead();
        }
    }

    /** Call it once every row has been written since the columns last changed. */
    public void forgetOldVersions() {
        format = format.withoutOldVersions();
    }

    /** Deletes all rows. The table moves to a new key space, where no scan has to walk over them. */
    public void clear() {
        drop();
        format = new RowFormat(spaces.applyAsInt(1), definition(), 0, List.of());
    }

    /** Deletes all rows, and rewrites the files that held them. */
    public void erase() {
        byte[] prefix = format.prefix();
        clear();
        db.compact(prefix);
    }

    void drop() {
        db.deletePrefix(format.prefix());
        dropIndexes();
    }

    void encode(ByteWriter out) {
        format.encode(out);
        completeness.encode(out);
        out.putSized(defaults).putVarLong(indexes.size());
        indexes.forEach(index -> index.encode(out));
    }

    static StoredTable decode(RowDatabase db, IntUnaryOperator spaces, ByteReader in) {
        StoredTable table = new StoredTable(db, spaces, RowFormat.decode(in));
        table.completeness.decode(in);
        table.defaults = in.sized();
        for (int left = in.varInt(); left > 0; left--) {
            table.indexes.add(SecondaryIndex.decode(db, in));
        }
        return table;
    }

    private void dropIndexes() {
        indexes.forEach(SecondaryIndex::drop);
        indexes.clear();
    }

    /** Stores the rows under their new keys. Rows whose new key is unknown are dropped, so the table must be read anew. */
    private void rewrite(TableDefinition next, ColumnMapping mapping) {
        boolean keysAreKnown = mapping.knowsKeysOf(next);
        RowFormat old = format;
        dropIndexes();
        format = new RowFormat(spaces.applyAsInt(1), next, 0, List.of());
        for (KeyValue entry : db.scan(old.prefix())) {
            if (!keysAreKnown) {
                completeness.degrade(Accuracy.UNREAD);
                completeness.abandonRead();
                break;
            }
            StoredRow stored = old.decodeRow(entry.value());
            Row row = mapping.apply(stored.row());
            byte[] key = keyOf(row);
            StoredRow equal = hasKey() ? null : get(key);
            long copies = hasKey() ? 1 : stored.total() + (equal == null ? 0 : equal.total());
            put(key, null, new StoredRow(row, stored.read(), copies, 0));
        }
        db.deletePrefix(old.prefix());
    }

    private SecondaryIndex indexOn(List<Integer> columns, String collation) {
        for (SecondaryIndex index : indexes) {
            if (index.isFor(columns, collation)) {
                return index;
            }
        }
        SecondaryIndex built = new SecondaryIndex(db, spaces.applyAsInt(SecondaryIndex.SPACES), columns, collation);
        forEach((key, stored) -> built.update(key, null, stored.row()));
        indexes.add(built);
        return built;
    }
}
