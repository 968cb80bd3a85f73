package dev.cistern.reader.mysql.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.binlog.schema.LossyLabels;
import dev.cistern.binlog.schema.SchemaFile;
import dev.cistern.binlog.schema.SchemaHistory;
import dev.cistern.binlog.schema.TableState;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Applies the definitions in {@code schema.file} to the schema history, at the store's position.
 *
 * <p>DDL in the binlog soon outdates the file, so the file is applied only when it is new or has been edited. It then
 * supplies the tables that the history does not fully know, and overrides those whose entry in the file was edited. To
 * detect edits, the reader's state holds a digest of the whole file and one of each table.
 */
public final class SchemaFileLoader {
    private static final String KEY_PREFIX = "given\0";

    private SchemaFileLoader() {}

    public static void apply(Path file, boolean ignoresCase, SchemaHistory history, ReaderState state) {
        Map<TableId, TableState> definitions = SchemaFile.read(file, ignoresCase);
        Map<TableId, byte[]> digests = new TreeMap<>(Comparator.comparing(SchemaFileLoader::key));
        definitions.forEach((table, definition) -> digests.put(table, digest(definition)));
        ByteWriter all = new ByteWriter();
        digests.forEach((table, digest) -> all.putString(key(table)).put(digest));
        if (!putAndCompare(state, KEY_PREFIX, digest(all.toByteArray())).orElse(true)) {
            return;
        }
        definitions.forEach((table, definition) -> {
            boolean edited = putAndCompare(state, key(table), requireNonNull(digests.get(table)))
                    .orElse(false);
            if (edited || isIncomplete(history.stateOf(table))) {
                history.put(table, definition);
            }
        });
    }

    /** Reports for {@code cdc:check} how many tables the file defines, and the first one that cannot be used. */
    public static Prerequisite check(Path file) {
        try {
            Collection<TableState> tables = SchemaFile.read(file, false).values();
            long known =
                    tables.stream().filter(TableState.Known.class::isInstance).count();
            Prerequisite result = Prerequisite.ok("Definitions", "Tables defined in " + file + ": " + known);
            for (TableState table : tables) {
                if (table instanceof TableState.Unknown unknown) {
                    return result.orAdvise(false, "At least one definition cannot be used: " + unknown.reason());
                }
            }
            return result;
        } catch (CisternException e) {
            return Prerequisite.failed("Definitions", e);
        }
    }

    private static boolean isIncomplete(TableState definition) {
        return definition instanceof TableState.Known known
                ? !known.layout().hasKnownCharsets() || LossyLabels.hasUnconfirmed(known.layout())
                : definition instanceof TableState.Unknown || definition == TableState.NoTable.UNSURE;
    }

    /** Stores a value, and returns whether it differs from the previous one; empty if there was none. */
    private static Optional<Boolean> putAndCompare(ReaderState state, String key, byte[] value) {
        Optional<Boolean> differs = state.get(key).map(previous -> !Arrays.equals(previous, value));
        state.put(key, value);
        return differs;
    }

    private static String key(TableId table) {
        return KEY_PREFIX + table.database() + "\0" + table.table();
    }

    private static byte[] digest(TableState definition) {
        return digest(
                definition instanceof TableState.Known known ? known.layout().encode() : new byte[0]);
    }

    private static byte[] digest(byte[] content) {
        return UUID.nameUUIDFromBytes(content).toString().getBytes(UTF_8);
    }
}
