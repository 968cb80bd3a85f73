package dev.cistern.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogWriter;
import dev.cistern.api.storage.StateAtEnd;
import dev.cistern.rows.table.TableCatalogue;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What the log's state says about the kept rows. It becomes durable with the records, so it tells a replay which tables
 * to keep, and which of them have had changes that no record shows.
 *
 * <pre>
 * rows:table:NAME   1  table  captured  keptSince  unloggedVersion  [awaitsRepair]
 * rows:version      1  unloggedVersion
 * rows:listed       the settings under which the source's tables were listed, in UTF-8
 * </pre>
 *
 * The unlogged version counts the transactions that changed a kept table without a record: a cascade that could not be
 * derived, or any change of a table that is not captured. Any thread may call {@link #isCaptured}; the other methods
 * need the rows' lock.
 */
final class RowsState {
    private static final int FORMAT_VERSION = 1;
    private static final String TABLE = "rows:table:";
    private static final String VERSION = "rows:version";
    private static final String LISTED = "rows:listed";

    /** One kept table, with the end of the log when it was registered, the version of its last unlogged change, and whether consumers are waiting for its differences. */
    record Entry(TableId table, boolean captured, long keptSince, long unloggedVersion, boolean awaitsRepair) {}

    private final Map<String, Entry> entries = new ConcurrentHashMap<>();
    private final long logEnd;
    private long unloggedVersion;
    private @Nullable String listedSettings;

    RowsState(ChangeLog log) {
        StateAtEnd stored = log.stateAtEnd("rows:");
        logEnd = stored.nextOffset();
        stored.entries().forEach((key, value) -> {
            if (key.equals(LISTED)) {
                listedSettings = new String(value, UTF_8);
            } else if (key.equals(VERSION)) {
                unloggedVersion = readerOf(value).varLong();
            } else if (key.startsWith(TABLE)) {
                ByteReader in = readerOf(value);
                entries.put(
                        key,
                        new Entry(
                                TableDefinition.decode(in.sized()).id(),
                                in.u8() != 0,
                                in.varLong(),
                                in.varLong(),
                                in.hasRemaining()));
            }
        });
    }

    /** The end of the log when this state was read from it. */
    long logEnd() {
        return logEnd;
    }

    Collection<Entry> entries() {
        return entries.values();
    }

    Optional<Entry> find(TableId table) {
        return Optional.ofNullable(entries.get(keyOf(table)));
    }

    boolean isCaptured(TableId table) {
        return find(table).filter(Entry::captured).isPresent();
    }

    long unloggedVersion() {
        return unloggedVersion;
    }

    Optional<String> listedSettings() {
        return Optional.ofNullable(listedSettings);
    }

    void put(Entry entry, LogWriter log) {
        entries.put(keyOf(entry.table), entry);
        ByteWriter out = new ByteWriter()
                .put(FORMAT_VERSION)
                .putSized(TableDefinition.nameOnly(entry.table).encode());
        out.put(entry.captured ? 1 : 0).putVarLong(entry.keptSince).putVarLong(entry.unloggedVersion);
        log.putState(keyOf(entry.table), (entry.awaitsRepair ? out.put(1) : out).toByteArray());
    }

    void remove(TableId table, LogWriter log) {
        if (entries.remove(keyOf(table)) != null) {
            log.putState(keyOf(table), null);
        }
    }

    void recordUnloggedChange(TableId table, LogWriter log) {
        find(table).ifPresent(entry -> {
            put(new Entry(entry.table, entry.captured, entry.keptSince, ++unloggedVersion, entry.awaitsRepair), log);
            log.putState(
                    VERSION,
                    new ByteWriter()
                            .put(FORMAT_VERSION)
                            .putVarLong(unloggedVersion)
                            .toByteArray());
        });
    }

    void setAwaitsRepair(TableId table, boolean awaits, LogWriter log) {
        find(table)
                .filter(entry -> entry.awaitsRepair != awaits)
                .ifPresent(entry -> put(
                        new Entry(entry.table, entry.captured, entry.keptSince, entry.unloggedVersion, awaits), log));
    }

    void setListedSettings(@Nullable String settings, LogWriter log) {
        if (!Objects.equals(settings, listedSettings)) {
            listedSettings = settings;
            log.putState(LISTED, settings == null ? null : settings.getBytes(UTF_8));
        }
    }

    private static String keyOf(TableId table) {
        return TABLE + TableCatalogue.nameOf(table);
    }

    private static ByteReader readerOf(byte[] value) {
        ByteReader in = new ByteReader(value);
        if (in.u8() != FORMAT_VERSION) {
            throw CisternException.fatal(
                    "The kept rows have a newer format", "Use the version of Cistern that wrote them");
        }
        return in;
    }
}
