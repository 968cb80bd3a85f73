package dev.cistern.reader.oracle.schema;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.support.capture.SchemaHistoryFormat;
import dev.cistern.support.sql.SqlTokens;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The user tables as of the last commit that was read, kept in the reader's state. Every table has its name and object
 * ids, and captured tables also have their columns. Oracle does not alter a table while an open transaction has changed
 * it, so one version per table is enough. Only the capture thread uses an instance.
 */
public final class OracleSchemaHistory {

    private static final String INITIAL_SCN_KEY = "begun at";

    /** Why an object id belongs to no known table. */
    private enum UnknownObject {
        NOT_A_USER_TABLE,
        DROPPED
    }

    private final Capture capture;
    private final OracleCatalogue catalogue;
    private final Map<TableId, OracleTable> byName = new HashMap<>();
    private final Map<Long, OracleTable> byObjectId = new HashMap<>();
    private final Map<Long, UnknownObject> unknownObjects = new HashMap<>();

    /** Tables that are in the live catalogue, but whose CREATE statement has not been read yet. */
    private final Map<Long, OracleTable> createdLater = new HashMap<>();

    public OracleSchemaHistory(Capture capture, OracleCatalogue catalogue) {
        this.capture = capture;
        this.catalogue = catalogue;
    }

    /** Fills the history of a new or repositioned store from the live catalogue. */
    public void initialize() {
        List.copyOf(byName.values()).forEach(this::remove);
        catalogue.tables().forEach(this::put);
        byte[] scn = new ByteWriter().putVarLong(catalogue.currentScn()).toByteArray();
        capture.state().put(INITIAL_SCN_KEY, scn);
        loadCapturedColumns();
    }

    /**
     * Marks the columns of each table without DDL since a time as valid for all transactions that commit after that
     * time. Returns whether this applied to every table whose columns are known.
     */
    public boolean confirmUnchangedSince(long clockSeconds) {
        List<OracleTable> withColumns = tablesWithColumns().toList();
        List<OracleTable> unchanged = withColumns.stream()
                .filter(table -> table.layout().validSinceSeconds() < clockSeconds)
                .toList();
        unchanged.forEach(table -> put(table.withLayout(
                new TableColumns(table.layout().columns(), table.layout().key(), true, 0, 0))));
        return unchanged.size() == withColumns.size();
    }

    /** Checks the filter's patterns against the known tables. */
    public void checkFilter() {
        capture.checkFilter(
                byName.keySet(),
                () -> tablesWithColumns()
                        .collect(Collectors.toMap(
                                OracleTable::id, table -> table.layout().visibleNames())));
    }

    public void resume() {
        SchemaHistoryFormat.entries(capture.state()).map(OracleTable::decode).forEach(this::index);
        loadCapturedColumns();
    }

    /** Whether an object's rows must be buffered. For a new or dropped object, that is decided only at commit. */
    public boolean mayCapture(long objectId) {
        OracleTable table = find(objectId);
        if (table != null) {
            return capture.includes(table.id());
        }
        return createdLater.containsKey(objectId) || unknownObjects.get(objectId) == UnknownObject.DROPPED;
    }

    /** Returns the table of a committed row. Empty if the object is unknown or is not a user table. */
    public Optional<OracleTable> tableOf(long objectId) {
        OracleTable table = find(objectId);
        OracleTable createdTable = table == null ? createdLater.remove(objectId) : null;
        if (createdTable != null && !byName.containsKey(createdTable.id())) {
            // The table was created by DDL that is not interpreted, such as CREATE MATERIALIZED VIEW.
            table = put(createdTable);
        } else if (createdTable != null) {
            // The object takes over a known table's name only later, as in an online redefinition.
            unknownObjects.put(objectId, UnknownObject.NOT_A_USER_TABLE);
        }
        return Optional.ofNullable(table).map(this::ensureColumns);
    }

    /** The captured tables to which a dropped object may have belonged, for example as a partition. */
    public List<OracleTable> possibleOwners(long objectId) {
        return unknownObjects.get(objectId) != UnknownObject.DROPPED
                ? List.of()
                : byName.values().stream()
                        .filter(table -> (table.hasParts() || table.objectId() == 0) && capture.includes(table.id()))
                        .toList();
    }

    /** Reads a table's columns from the live catalogue, even if the table has since been renamed. */
    public TableColumns liveColumns(OracleTable table) {
        return catalogue
                .tableOf(table.objectId())
                .map(live -> catalogue.readColumns(live.id()))
                .orElse(TableColumns.UNKNOWN);
    }

    /** The SCN at which the history was first filled from the catalogue. */
    long initialScn() {
        return new ByteReader(capture.state().get(INITIAL_SCN_KEY).orElseThrow()).varLong();
    }

    public OracleCatalogue catalogue() {
        return catalogue;
    }

    Optional<OracleTable> findByName(TableId id) {
        return Optional.ofNullable(byName.get(id));
    }

    Optional<OracleTable> findByObjectId(long objectId) {
        return Optional.ofNullable(byObjectId.get(objectId));
    }

    /** Returns the table, after loading its columns from the catalogue if it is captured and they are unknown. */
    OracleTable ensureColumns(OracleTable table) {
        boolean missing = capture.includes(table.id()) && !table.layout().isKnown();
        return missing ? put(table.withLayout(liveColumns(table))) : table;
    }

    OracleTable put(OracleTable table) {
        findByName(table.id()).ifPresent(this::remove);
        capture.state().put(key(table), table.encode());
        index(table);
        return table;
    }

    void remove(OracleTable table) {
        capture.state().remove(key(table));
        byName.remove(table.id());
        byObjectId.remove(table.objectId(), table);
        table.partIds().forEach(part -> byObjectId.remove(part, table));
    }

    /** Throws for a captured table whose changes LogMiner would silently skip. */
    void requireSupported(OracleTable table) {
        if (capture.includes(table.id())) {
            table.layout().unsupportedReason(table.id()).ifPresent(reason -> {
                throw CisternException.fatal(
                        "LogMiner does not show the changes of " + table.id() + ": " + reason,
                        "Add the table to exclude");
            });
        }
    }

    private Stream<OracleTable> tablesWithColumns() {
        return byName.values().stream().filter(table -> table.layout().isKnown());
    }

    private void loadCapturedColumns() {
        List.copyOf(byName.values()).forEach(table -> requireSupported(ensureColumns(table)));
    }

    private @Nullable OracleTable find(long objectId) {
        OracleTable known = byObjectId.get(objectId);
        if (known != null || unknownObjects.containsKey(objectId) || createdLater.containsKey(objectId)) {
            return known;
        }
        OracleTable live = catalogue.tableOf(objectId).orElse(null);
        if (live == null) {
            boolean dropped = objectId != 0 && !catalogue.exists(objectId);
            unknownObjects.put(objectId, dropped ? UnknownObject.DROPPED : UnknownObject.NOT_A_USER_TABLE);
            return null;
        }
        OracleTable owner = findByObjectId(live.objectId())
                .or(() -> findByName(live.id()).filter(table -> table.objectId() == 0))
                .orElse(null);
        if (owner == null) {
            createdLater.put(objectId, live);
            return null;
        }
        return put(owner.withPartsOf(live));
    }

    private void index(OracleTable table) {
        byName.put(table.id(), table);
        if (table.objectId() != 0) {
            byObjectId.put(table.objectId(), table);
        }
        table.partIds().forEach(part -> byObjectId.put(part, table));
    }

    private static String key(OracleTable table) {
        return SchemaHistoryFormat.KEY_PREFIX + SqlTokens.quote(table.id());
    }
}
