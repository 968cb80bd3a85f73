package dev.cistern.reader.oracle.decode;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.common.jdbc.JdbcSession;
import dev.cistern.reader.oracle.connection.OracleServerInfo;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.schema.OracleDdl;
import dev.cistern.reader.oracle.schema.OracleSchemaHistory;
import dev.cistern.reader.oracle.schema.OracleTable;
import dev.cistern.support.capture.TableEventWriter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Converts committed changes to Cistern's records, using the table definitions of the schema history. Only the capture
 * thread uses an instance.
 */
public final class OracleRecordWriter implements CommittedChangeHandler {
    private final Capture capture;
    private final OracleSchemaHistory history;
    private final OracleDdl ddl;
    private final TableEventWriter events;
    private final OracleRowEncoder.Context context;
    private final Map<TableId, OracleRowEncoder> encoders = new HashMap<>();
    private final Set<Long> reportedUnknownObjects = new HashSet<>();
    /** The tables in which this transaction has changed a key, so that a row's key before the transaction may not be its key now. */
    private final Set<TableId> rekeyed = new HashSet<>();

    private long commitScn;

    public OracleRecordWriter(
            Capture capture, OracleSchemaHistory history, JdbcSession session, OracleServerInfo serverInfo) {
        this.capture = capture;
        this.history = history;
        events = new TableEventWriter(capture);
        ddl = new OracleDdl(capture, history, history.catalogue(), events);
        context = new OracleRowEncoder.Context(
                capture, OracleValueDecoder.of(serverInfo), new OracleValueLookups(session), new RecordWriter());
    }

    /** Prepares this writer for the changes of the transaction that commits at the given SCN. */
    public OracleRecordWriter beginTransaction(long scn) {
        commitScn = scn;
        reportedUnknownObjects.clear();
        rekeyed.clear();
        return this;
    }

    @Override
    public boolean isCaptured(RedoRow row, ChangeSink records) {
        Optional<OracleTable> table = history.tableOf(row.objectId());
        if (table.isEmpty() && reportedUnknownObjects.add(row.objectId())) {
            for (OracleTable owner : history.possibleOwners(row.objectId())) {
                // A table with fewer columns than the row cannot be the owner.
                if (!row.sql().contains("\"COL " + (owner.layout().stored().size() + 1) + "\"")) {
                    String reason = "Object " + row.objectId() + " was changed and dropped before capture got here;"
                            + " it may have been a partition or index of this table";
                    events.writeGap(owner.id(), reason, records);
                }
            }
        }
        return table.filter(known -> capture.includes(known.id())).isPresent();
    }

    @Override
    public void onRowChange(RowChange change, ChangeSink records) {
        OracleTable table = history.tableOf(change.first().objectId()).orElseThrow();
        records.accept(withEncoder(table, change.first(), encoder -> {
            if (encoder.setsKey(change)) {
                rekeyed.add(table.id());
            }
            return encoder.encode(change, commitScn);
        }));
    }

    @Override
    public void onUnreadableChange(RedoRow row, ChangeSink records) {
        OracleTable table = history.tableOf(row.objectId()).orElseThrow();
        Optional<ByteWriter> record = rekeyed.contains(table.id())
                ? Optional.empty()
                : withEncoder(table, row, encoder -> encoder.encodeFromTable(row, commitScn));
        record.ifPresentOrElse(
                records::accept,
                () -> events.writeGap(
                        table.id(),
                        "LogMiner's SQL for a change at SCN " + row.scn()
                                + " cannot be read, and the table no longer shows that change",
                        records));
    }

    @Override
    public void onDdl(RedoRow row, ChangeSink records) {
        ddl.apply(row, records);
        encoders.clear();
    }

    @Override
    public void onUncertainChange(RedoRow row, ChangeSink records) {
        String reason = row.undo()
                ? "A part of this transaction was rolled back at SCN " + row.scn()
                        + ", and the log does not show which part"
                : "A change at SCN " + row.scn()
                        + " belongs to no transaction, so the log does not show whether it was committed";
        history.tableOf(row.objectId()).ifPresent(table -> events.writeGap(table.id(), reason, records));
    }

    @Override
    public String tableNameOf(RedoRow row) {
        return history.tableOf(row.objectId())
                .map(table -> table.id().toString())
                .orElse("Object " + row.objectId());
    }

    private <T> T withEncoder(OracleTable table, RedoRow row, Function<OracleRowEncoder, T> work) {
        try {
            OracleRowEncoder encoder = encoders.get(table.id());
            if (encoder == null || !encoder.table().equals(table)) {
                encoder = new OracleRowEncoder(table, context, () -> history.liveColumns(table));
                encoders.put(table.id(), encoder);
            }
            return work.apply(encoder);
        } catch (CisternException e) {
            throw e.at(table.id() + " at SCN " + row.scn());
        }
    }
}
