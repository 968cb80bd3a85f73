package dev.cistern.reader.db2.transaction;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.transaction.Finisher;
import dev.cistern.reader.db2.decode.Db2RowEncoder;
import dev.cistern.reader.db2.decode.Db2ValueLookups;
import dev.cistern.reader.db2.decode.RowImage;
import dev.cistern.reader.db2.log.Db2Change;
import dev.cistern.reader.db2.log.Db2Change.Kind;
import dev.cistern.reader.db2.log.Db2LogRecord;
import dev.cistern.reader.db2.schema.Db2SchemaHistory;
import dev.cistern.reader.db2.schema.Db2Table;
import dev.cistern.support.capture.Messages;
import dev.cistern.support.capture.TableEventWriter;
import dev.cistern.support.capture.Veil;
import dev.cistern.support.sql.TableStatement;
import dev.cistern.support.sql.UnloggedChanges;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Converts a committed transaction's buffered changes to Cistern's records, and applies its DDL to the schema history.
 * Only the capture thread uses an instance.
 */
public final class Db2Finisher implements Finisher {
    /**
     * The DDL on one table so far. One statement produces several log records, so its record is written only at the
     * next row change or gap, or at the end of the transaction.
     */
    private static final class PendingDdl {
        @Nullable
        TableId previousName;

        @Nullable
        Db2Table table;

        String sql = "";
        boolean dropped;
        boolean truncated;
        final Set<String> actions = new LinkedHashSet<>();
    }

    private final Capture capture;
    private final Db2SchemaHistory history;
    private final Db2ValueLookups lookups;
    private final Veil veil;
    private final TableEventWriter events;
    private final RecordWriter writer = new RecordWriter();
    private final SplitChangeJoiner joiner = new SplitChangeJoiner();
    private final Map<TableId, Db2RowEncoder> encoders = new HashMap<>();
    private final Map<Integer, PendingDdl> pending = new LinkedHashMap<>();

    /** The ids of the tables that the current transaction created. */
    private final Set<Integer> created = new HashSet<>();

    /** The ids of the unknown tables for which the current transaction already has a gap. */
    private final Set<Integer> reportedUnknown = new HashSet<>();

    public Db2Finisher(Capture capture, Db2SchemaHistory history, Db2ValueLookups lookups, Veil veil) {
        this.capture = capture;
        this.history = history;
        this.lookups = lookups;
        this.veil = veil;
        events = new TableEventWriter(capture);
    }

    @Override
    public void accept(byte[] data, int offset, int length, ChangeSink records) {
        Db2Change change = Db2Change.read(veil.lift(data, offset, length));
        if ((change.kind() == Kind.CREATE || change.kind() == Kind.CAPTURE_ON)
                && !created.contains(change.tableIds())) {
            forgetPreviousOwner(change, records);
        }
        switch (change.kind()) {
            case CREATE, ADD_COLUMNS, ALTER_COLUMNS, RENAME, STATEMENT, DROP, TRUNCATE -> applyDdl(change);
            default -> {
                Db2Table table = history.tableOf(change).orElse(null);
                if (table == null && change.kind() != Kind.CAPTURE_ON && reportedUnknown.add(change.tableIds())) {
                    events.writeGap(
                            "The rows of " + Db2Change.describe(change.tableIds())
                                    + " cannot be read: it was renamed or dropped before capture got here",
                            records);
                } else if (table != null && capture.includes(table.id())) {
                    try {
                        apply(change, table, records);
                    } catch (CisternException e) {
                        throw e.at(table.id() + " at " + change.lri());
                    }
                }
            }
        }
    }

    @Override
    public void finish(ChangeSink records) {
        joiner.requireComplete();
        flushDdl(records);
        created.clear();
        reportedUnknown.clear();
    }

    /** The log has nothing of a table while DATA CAPTURE is off, not even its drop or rename, so the ids may now be another table's. */
    private void forgetPreviousOwner(Db2Change change, ChangeSink records) {
        history.forgetIfReplaced(change)
                .ifPresent(previous ->
                        writeGap(previous, "The table was dropped or renamed while DATA CAPTURE was off", records));
    }

    private void apply(Db2Change change, Db2Table table, ChangeSink records) {
        switch (change.kind()) {
            case LOAD -> writeGap(table, "The table was filled by LOAD, whose rows are not logged", records);
            case NOT_LOGGED -> writeGap(table, "The table was changed under NOT LOGGED INITIALLY", records);
            case PARTITION_STATE ->
                writeGap(table, "A partition was attached or detached, and its rows are not logged", records);
            case CAPTURE_OFF -> writeGap(table, "DATA CAPTURE was switched off for the table", records);
            case CAPTURE_ON -> {
                if (!created.contains(change.tableIds())) {
                    writeGap(table, "DATA CAPTURE was off for the table until now", records);
                }
            }
            case UNKNOWN -> throw Db2LogRecord.malformed("The log record has the unknown function " + change.detail());
            case UNMATCHED ->
                throw Db2LogRecord.malformed("A compensation record matches no change of its transaction");
            case COMPRESSED ->
                throw CisternException.fatal(
                        "Db2 cannot decompress the row, since its compression dictionary no longer exists",
                        Messages.EXCLUDE_OR_SKIP);
            default -> joiner.accept(change).ifPresent(joined -> writeRow(joined, table, records));
        }
    }

    private void writeGap(Db2Table table, String reason, ChangeSink records) {
        flushDdl(records);
        events.writeGap(table.id(), reason, records);
    }

    private void writeRow(Db2Change change, Db2Table table, ChangeSink records) {
        if (change.decomposed() && !table.ids().contains((int) change.detail())) {
            throw SplitChangeJoiner.unpaired(change);
        }
        flushDdl(records);
        Db2RowEncoder encoder = encoders.get(table.id());
        if (encoder == null || !encoder.table().equals(table)) {
            encoder = new Db2RowEncoder(table, capture, lookups, writer);
            encoders.put(table.id(), encoder);
        }
        Op op = change.kind() == Kind.INSERT ? Op.INSERT : change.kind() == Kind.UPDATE ? Op.UPDATE : Op.DELETE;
        records.accept(encoder.encode(op, new RowImage(change.before()), new RowImage(change.after()), change.lri()));
    }

    private void applyDdl(Db2Change change) {
        boolean byObject = (change.kind() == Kind.DROP || change.kind() == Kind.TRUNCATE)
                && history.find(change.tableIds()).isEmpty();
        int ids = byObject ? (int) change.detail() : change.tableIds();
        Db2Table before = history.find(ids).orElse(null);
        PendingDdl ddl =
                pending.computeIfAbsent(before == null ? ids : before.ids().get(0), unused -> new PendingDdl());
        if (ddl.dropped && change.kind() == Kind.CREATE) {
            // Db2 reuses a dropped table's ids at once. Move the drop to an unused key, so that both records are
            // written.
            pending.put(-pending.size(), requireNonNull(pending.remove(ids)));
            applyDdl(change);
            return;
        }
        if (ddl.previousName == null && before != null) {
            ddl.previousName = before.id();
        }
        switch (change.kind()) {
            case TRUNCATE -> {
                ddl.table = before;
                ddl.truncated = true;
            }
            case DROP ->
                history.drop(ids).ifPresent(table -> {
                    ddl.table = table;
                    ddl.dropped = true;
                });
            case STATEMENT -> {
                ddl.sql = change.after().utf8(change.after().remaining()).strip();
                // RENAME COLUMN has no log record other than the statement's text, so the table is reloaded.
                ddl.table = before == null ? ddl.table : history.reload(change).orElse(null);
            }
            default -> {
                ddl.table = history.reload(change).orElse(null);
                ddl.actions.add(
                        switch (change.kind()) {
                            case CREATE -> "create";
                            case ADD_COLUMNS -> "add columns";
                            case RENAME -> "rename";
                            default -> "alter or drop columns";
                        });
                if (change.kind() == Kind.CREATE) {
                    created.add(ids);
                }
            }
        }
    }

    private void flushDdl(ChangeSink records) {
        for (PendingDdl ddl : pending.values()) {
            Db2Table table = ddl.table;
            String sql = ddl.sql.isEmpty()
                    ? "-- " + (ddl.dropped ? "drop" : String.join(", ", ddl.actions)) + "; the log has no text"
                    : ddl.sql;
            if (table == null) {
                String reason = "The table was renamed, and renamed again or dropped before capture got here";
                Optional.ofNullable(ddl.previousName).ifPresent(name -> events.writeGap(name, reason, records));
            } else if (ddl.dropped) {
                events.writeDrop(table.id(), sql, records);
            } else {
                if (!ddl.actions.isEmpty() || !ddl.truncated) {
                    TableId previous = requireNonNullElse(ddl.previousName, table.id());
                    boolean keepsRows =
                            !ddl.actions.isEmpty() && Set.of("create", "rename").containsAll(ddl.actions);
                    events.writeDdl(
                            previous,
                            table.definition(0),
                            TableStatement.columnChangesOf(sql),
                            keepsRows ? Optional.empty() : UnloggedChanges.withUnknownDefaults(sql),
                            sql,
                            records);
                }
                if (ddl.truncated) {
                    events.writeTruncate(table.id(), records);
                }
            }
        }
        pending.clear();
    }
}
