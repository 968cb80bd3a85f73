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
import java.time.ZoneId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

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
    private long commitScn;

    public OracleRecordWriter(
            Capture capture, OracleSchemaHistory history, JdbcSession session, OracleServerInfo serverInfo) {
        this.capture = capture;
        this.history = history;
        events = new TableEventWriter(capture);
        ddl = new OracleDdl(capture, history, history.catalogue(), events);
        OracleValueDecoder decoder = new OracleValueDecoder(
                serverInfo.characterSet(),
                serverInfo.nationalCharacterSet(),
                ZoneId.of(serverInfo.databaseZone(), ZoneId.SHORT_IDS).normalized());
        context = new OracleRowEncoder.Context(capture, decoder, new OracleValueLookups(session), new RecordWriter());
    }

    /** Prepares this writer for the changes of the transaction that commits at the given SCN. */
    public OracleRecordWriter beginTransaction(long scn) {
        commitScn = scn;
        reportedUnknownObjects.clear();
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
        ByteWriter record;
        try {
            OracleRowEncoder encoder = encoders.get(table.id());
            if (encoder == null || !encoder.table().equals(table)) {
                encoder = new OracleRowEncoder(table, context, () -> history.liveColumns(table));
                encoders.put(table.id(), encoder);
            }
            record = encoder.encode(change, commitScn);
        } catch (CisternException e) {
            throw e.at(table.id() + " at SCN " + change.first().scn());
        }
        records.accept(record);
    }

    @Override
    public void onDdl(RedoRow row, ChangeSink records) {
        ddl.apply(row, records);
        encoders.clear();
    }

    @Override
    public void onAmbiguousUndo(RedoRow undo, ChangeSink records) {
        String reason = "A part of this transaction was rolled back at SCN " + undo.scn()
                + ", and the log does not show which part";
        history.tableOf(undo.objectId()).ifPresent(table -> events.writeGap(table.id(), reason, records));
    }

    @Override
    public String tableNameOf(RedoRow row) {
        return history.tableOf(row.objectId())
                .map(table -> table.id().toString())
                .orElse("Object " + row.objectId());
    }
}
