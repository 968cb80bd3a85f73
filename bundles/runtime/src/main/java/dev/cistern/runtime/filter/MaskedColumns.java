package dev.cistern.runtime.filter;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.snapshot.TableReader;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The columns that {@code mask.columns} replaces by keyed hashes. They are followed through renames as hidden columns are. Thread-safe. */
public final class MaskedColumns {
    private final HiddenColumns names;
    private final @Nullable KeyedHash hash;
    private final String keyId;

    MaskedColumns(HiddenColumns names, String secret) {
        this.names = names;
        hash = names.patterns().isEmpty() ? null : new KeyedHash(secret);
        keyId = hash == null ? "" : hash.keyId();
    }

    public HiddenColumns names() {
        return names;
    }

    /** Empty if nothing is masked. */
    public String keyId() {
        return keyId;
    }

    /** Makes a reader's scans deliver masked rows. */
    public TableReader applyTo(TableReader reader) {
        return hash == null ? reader : new MaskingTableReader(reader, this);
    }

    /**
     * Empty if no column is masked.
     *
     * @param table the source's whole definition
     * @param visible those of its columns that are stored
     */
    Optional<TableMask> maskOf(TableDefinition table, TableDefinition visible) {
        Set<String> masked = names.hiddenNamesOf(table);
        if (hash == null || masked.isEmpty()) {
            return Optional.empty();
        }
        List<Column> stored = visible.columns().stream()
                .map(column -> masked.contains(column.name()) ? column.masked(keyId) : column)
                .toList();
        return stored.equals(visible.columns())
                ? Optional.empty()
                : Optional.of(
                        new TableMask(visible, new TableDefinition(visible.id(), stored, visible.key()), hash, null));
    }

    /** Whether a stored definition is masked otherwise than its rows would be now. */
    boolean differsFrom(TableDefinition stored) {
        Predicate<String> masked = names.isTracked(stored.id()) ? names.hiddenIn(stored.id()) : name -> false;
        return stored.columns().stream()
                .anyMatch(column ->
                        masked.test(column.name()) ? !column.equals(column.masked(keyId)) : column.isMasked());
    }
}
