package dev.cistern.reader.oracle.schema;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.support.sql.SqlTokens;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The user tables as of the last commit that was read, kept in the reader's state. All have their names and ids, and the
 * captured ones their columns. No table is altered while a transaction has changed it, so one version is enough.
 */
public final class OracleSchemaHistory {
    private static final String PREFIX = "table:";
    private static final String BEGUN_AT = "begun at";

    /** What an id is, if it belongs to no table that is known. */
    private enum Stranger {
        NOT_A_USER_TABLE,
        GONE
    }

    private final Capture capture;
    private final OracleCatalogue catalogue;
    private final Map<TableId, OracleTable> byName = new HashMap<>();
    private final Map<Long, OracleTable> byObject = new HashMap<>();
    private final Map<Long, Stranger> strangers = new HashMap<>();

    /** Tables that exist today, while the DDL that made them is yet to be read. */
    private final Map<Long, OracleTable> ahead = new HashMap<>();

    public OracleSchemaHistory(Capture capture, OracleCatalogue catalogue) {
        this.capture = capture;
        this.catalogue = catalogue;
    }

    /** Takes today's tables for a store that begins. */
    public void begin() {
        List.copyOf(byName.values()).forEach(this::remove);
        catalogue.tables().forEach(this::put);
        capture.state()
                .put(
                        BEGUN_AT,
                        new ByteWriter().putVarLong(catalogue.currentScn()).toByteArray());
        completeCaptured();
    }

    /** Takes the tables that no DDL has touched since a time as right for all that commits after it. Says whether all are. */
    public boolean settle(long clockSeconds) {
        List<OracleTable> read = byName.values().stream()
                .filter(table -> table.shape().isKnown())
                .toList();
        List<OracleTable> quiet = read.stream()
                .filter(table -> table.shape().since() < clockSeconds)
                .toList();
        quiet.forEach(table -> put(table.with(
                new TableColumns(table.shape().columns(), table.shape().key(), true, 0, 0))));
        return quiet.size() == read.size();
    }

    /** Has the filter's patterns judged against the tables that are known. */
    public void checkFilter() {
        capture.checkFilter(
                byName.keySet(),
                () -> byName.values().stream()
                        .filter(table -> table.shape().isKnown())
                        .collect(Collectors.toMap(
                                OracleTable::id,
                                table -> table.shape().definition(table.id()).columns().stream()
                                        .map(Column::name)
                                        .toList())));
    }

    public void resume() {
        for (String key : List.copyOf(capture.state().keys())) {
            if (key.startsWith(PREFIX)) {
                index(OracleTable.decode(capture.state().get(key).orElseThrow()));
            }
        }
        completeCaptured();
    }

    /** Whether the rows of an object may have to be captured. For one that is new, only its commit tells. */
    public boolean mayCapture(long object) {
        OracleTable table = find(object);
        if (table != null) {
            return capture.includes(table.id());
        }
        return ahead.containsKey(object) || strangers.get(object) == Stranger.GONE;
    }

    /** The table of a committed row; empty if that cannot be told, or if it is none of the users'. */
    public Optional<OracleTable> tableOf(long object) {
        OracleTable table = find(object);
        OracleTable unannounced = table == null ? ahead.remove(object) : null;
        if (unannounced != null && !byName.containsKey(unannounced.id())) {
            // It was made by a statement that is not followed, such as that of a materialized view.
            table = put(unannounced);
        } else if (unannounced != null) {
            // It takes that name later, as in an online redefinition.
            strangers.put(object, Stranger.NOT_A_USER_TABLE);
        }
        return Optional.ofNullable(table).map(this::completed);
    }

    /** The captured tables that an object which no longer exists may have been a part of. */
    public List<OracleTable> possibleOwners(long object) {
        return strangers.get(object) != Stranger.GONE
                ? List.of()
                : byName.values().stream()
                        .filter(table -> (table.divided() || table.object() == 0) && capture.includes(table.id()))
                        .toList();
    }

    /** A table's columns as they are today, under whatever name it has now. */
    public TableColumns today(OracleTable table) {
        return catalogue
                .tableOf(table.object())
                .map(now -> catalogue.shape(now.id()))
                .orElse(TableColumns.UNKNOWN);
    }

    /** The SCN at which the tables were first listed. */
    long begunAt() {
        return new ByteReader(capture.state().get(BEGUN_AT).orElseThrow()).varLong();
    }

    OracleCatalogue catalogue() {
        return catalogue;
    }

    Optional<OracleTable> named(TableId id) {
        return Optional.ofNullable(byName.get(id));
    }

    Optional<OracleTable> withObject(long object) {
        return Optional.ofNullable(byObject.get(object));
    }

    /** A captured table with its columns, which come from the catalogue if they are not known. */
    OracleTable completed(OracleTable table) {
        if (!capture.includes(table.id())) {
            return table;
        }
        return table.shape().isKnown() ? table : put(table.with(today(table)));
    }

    OracleTable put(OracleTable table) {
        OracleTable former = byName.get(table.id());
        if (former != null) {
            remove(former);
        }
        capture.state().put(key(table), table.encode());
        index(table);
        return table;
    }

    void remove(OracleTable table) {
        capture.state().remove(key(table));
        byName.remove(table.id());
        byObject.remove(table.object(), table);
        table.parts().forEach(part -> byObject.remove(part, table));
    }

    /** Stops the store at a captured table whose changes LogMiner would pass over in silence. */
    void requireMined(OracleTable table) {
        if (capture.includes(table.id())) {
            table.shape().whyNotMined(table.id()).ifPresent(why -> {
                throw CisternException.fatal(
                        "LogMiner does not show the changes of " + table.id() + ": " + why,
                        "Leave the table out with exclude");
            });
        }
    }

    private void completeCaptured() {
        List.copyOf(byName.values()).forEach(table -> requireMined(completed(table)));
    }

    private @Nullable OracleTable find(long object) {
        OracleTable known = byObject.get(object);
        if (known != null || strangers.containsKey(object) || ahead.containsKey(object)) {
            return known;
        }
        OracleTable today = catalogue.tableOf(object).orElse(null);
        if (today == null) {
            strangers.put(object, object == 0 || catalogue.exists(object) ? Stranger.NOT_A_USER_TABLE : Stranger.GONE);
            return null;
        }
        OracleTable owner = withObject(today.object())
                .or(() -> named(today.id()).filter(table -> table.object() == 0))
                .orElse(null);
        if (owner == null) {
            ahead.put(object, today);
            return null;
        }
        return put(owner.withPartsOf(today));
    }

    private void index(OracleTable table) {
        byName.put(table.id(), table);
        if (table.object() != 0) {
            byObject.put(table.object(), table);
        }
        table.parts().forEach(part -> byObject.put(part, table));
    }

    private static String key(OracleTable table) {
        return PREFIX + SqlTokens.quote(table.id());
    }
}
