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
import dev.cistern.reader.oracle.transaction.CommittedChangeHandler;
import dev.cistern.support.capture.TableEventWriter;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Makes the records of committed changes, under the history's tables. */
public final class OracleRecordWriter implements CommittedChangeHandler {
    private final Capture capture;
    private final OracleSchemaHistory history;
    private final OracleDdl ddl;
    private final TableEventWriter notices;
    private final OracleRowEncoder.Tools tools;
    private final Map<TableId, OracleRowEncoder> encoders = new HashMap<>();
    private final Set<Long> reportedStrangers = new HashSet<>();
    private long commitScn;

    public OracleRecordWriter(
            Capture capture, OracleSchemaHistory history, JdbcSession session, OracleServerInfo facts) {
        this.capture = capture;
        this.history = history;
        ddl = new OracleDdl(capture, history);
        notices = new TableEventWriter(capture);
        OracleValueDecoder decoder = new OracleValueDecoder(
                facts.characterSet(),
                facts.nationalCharacterSet(),
                ZoneId.of(facts.zone(), ZoneId.SHORT_IDS).normalized());
        tools = new OracleRowEncoder.Tools(capture, decoder, new OracleValueLookups(session), new RecordWriter());
    }

    /** Readies it for a transaction. */
    public OracleRecordWriter committedAt(long scn) {
        commitScn = scn;
        reportedStrangers.clear();
        return this;
    }

    @Override
    public boolean wants(RedoRow row, ChangeSink records) {
        Optional<OracleTable> table = history.tableOf(row.object());
        if (table.isEmpty() && reportedStrangers.add(row.object())) {
            for (OracleTable owner : history.possibleOwners(row.object())) {
                if (!row.sql().contains("\"COL " + (owner.shape().stored().size() + 1) + "\"")) {
                    notices.gap(
                            owner.id(),
                            "Object " + row.object()
                                    + " was changed and dropped before capture got here; it may have been a part of this table",
                            records);
                }
            }
        }
        return table.filter(known -> capture.includes(known.id())).isPresent();
    }

    @Override
    public void row(RowChange change, ChangeSink records) {
        OracleTable table = history.tableOf(change.first().object()).orElseThrow();
        ByteWriter record;
        try {
            OracleRowEncoder encoder = encoders.get(table.id());
            if (encoder == null || !encoder.table().equals(table)) {
                encoder = new OracleRowEncoder(table, tools, () -> history.today(table));
                encoders.put(table.id(), encoder);
            }
            record = encoder.encode(change, commitScn);
        } catch (CisternException e) {
            throw e.at(table.id() + " at SCN " + change.first().scn());
        }
        records.accept(record);
    }

    @Override
    public void ddl(RedoRow row, ChangeSink records) {
        ddl.apply(row, records);
        encoders.clear();
    }

    @Override
    public void doubt(RedoRow undo, ChangeSink records) {
        history.tableOf(undo.object())
                .ifPresent(table -> notices.gap(
                        table.id(),
                        "A part of this transaction was rolled back at SCN " + undo.scn()
                                + ", and the log does not show which",
                        records));
    }

    @Override
    public String tableOf(RedoRow row) {
        return history.tableOf(row.object()).map(table -> table.id().toString()).orElse("Object " + row.object());
    }
}
