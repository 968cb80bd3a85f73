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
import dev.cistern.reader.db2.decode.Db2Change;
import dev.cistern.reader.db2.decode.Db2Change.Kind;
import dev.cistern.reader.db2.decode.Db2LogRecord;
import dev.cistern.reader.db2.decode.Db2RowEncoder;
import dev.cistern.reader.db2.decode.Db2ValueLookups;
import dev.cistern.reader.db2.decode.RowImage;
import dev.cistern.reader.db2.schema.Db2SchemaHistory;
import dev.cistern.reader.db2.schema.Db2Table;
import dev.cistern.support.capture.TableEventWriter;
import dev.cistern.support.capture.Veil;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** At commit, makes the records of a transaction's changes, and follows its DDL. */
public final class Db2Finisher implements Finisher {
    /** DDL on one table. A statement has several records, so it is announced when something else comes. */
    private static final class Pending {
        @Nullable
        TableId formerName;

        @Nullable
        Db2Table table;

        String sql = "";
        boolean dropped;
        boolean truncated;
        final Set<String> deeds = new LinkedHashSet<>();
    }

    private final Capture capture;
    private final Db2SchemaHistory history;
    private final Db2ValueLookups lookups;
    private final Veil veil;
    private final TableEventWriter notices;
    private final RecordWriter writer = new RecordWriter();
    private final SplitChangeJoiner pairs = new SplitChangeJoiner();
    private final Map<TableId, Db2RowEncoder> encoders = new HashMap<>();
    private final Map<Integer, Pending> pending = new LinkedHashMap<>();

    /** In this transaction. */
    private final Set<Integer> created = new HashSet<>();

    private final Set<Integer> reported = new HashSet<>();

    public Db2Finisher(Capture capture, Db2SchemaHistory history, Db2ValueLookups lookups, Veil veil) {
        this.capture = capture;
        this.history = history;
        this.lookups = lookups;
        this.veil = veil;
        notices = new TableEventWriter(capture);
    }

    @Override
    public void accept(byte[] data, int offset, int length, ChangeSink records) {
        Db2Change change = Db2Change.read(veil.lift(data, offset, length));
        switch (change.kind()) {
            case CREATE, ADD_COLUMNS, RESHAPE, RENAME, STATEMENT, DROP, TRUNCATE -> define(change);
            default -> {
                Db2Table table = history.tableOf(change).orElse(null);
                if (table == null && change.kind() != Kind.CAPTURE_ON && reported.add(change.table())) {
                    notices.gap(
                            "The rows of " + Db2Change.describe(change.table())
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
        pairs.requireWhole();
        announce(records);
        created.clear();
        reported.clear();
    }

    private void apply(Db2Change change, Db2Table table, ChangeSink records) {
        String missed = switch (change.kind()) {
            case LOAD -> "The table was filled by LOAD, whose rows are not logged";
            case NOT_LOGGED -> "The table was changed under NOT LOGGED INITIALLY";
            case PARTITION_STATE -> "A partition was attached or detached, and its rows are not logged";
            case CAPTURE_OFF -> "DATA CAPTURE was switched off for the table";
            case CAPTURE_ON -> created.contains(change.table()) ? "" : "DATA CAPTURE was off for the table until now";
            case UNKNOWN -> throw Db2LogRecord.malformed("The record has the unknown function " + change.detail());
            case UNMATCHED -> throw Db2LogRecord.malformed("A compensation matches no change of its transaction");
            case COMPRESSED ->
                throw CisternException.fatal(
                        "The row stays compressed, since its dictionary is gone",
                        "Go on after a gap with cdc:reposition to now, or exclude the table");
            default -> {
                pairs.accept(change).ifPresent(whole -> row(whole, table, records));
                yield "";
            }
        };
        if (!missed.isEmpty()) {
            announce(records);
            notices.gap(table.id(), missed, records);
        }
    }

    private void row(Db2Change change, Db2Table table, ChangeSink records) {
        if (change.decomposed() && !table.ids().contains((int) change.detail())) {
            throw SplitChangeJoiner.unpaired(change);
        }
        announce(records);
        Db2RowEncoder encoder = encoders.get(table.id());
        if (encoder == null || !encoder.table().equals(table)) {
            encoder = new Db2RowEncoder(table, capture, lookups, writer);
            encoders.put(table.id(), encoder);
        }
        Op op = change.kind() == Kind.INSERT ? Op.INSERT : change.kind() == Kind.UPDATE ? Op.UPDATE : Op.DELETE;
        records.accept(encoder.encode(op, RowImage.of(change.before()), RowImage.of(change.after()), change.lri()));
    }

    private void define(Db2Change change) {
        boolean byObject = (change.kind() == Kind.DROP || change.kind() == Kind.TRUNCATE)
                && history.known(change.table()).isEmpty();
        int ids = byObject ? (int) change.detail() : change.table();
        Db2Table before = history.known(ids).orElse(null);
        Pending ddl =
                pending.computeIfAbsent(before == null ? ids : before.ids().get(0), unused -> new Pending());
        if (ddl.dropped && change.kind() == Kind.CREATE) {
            // The ids are used again at once, so the drop keeps its place under another number.
            pending.put(-pending.size(), requireNonNull(pending.remove(ids)));
            define(change);
            return;
        }
        ddl.formerName = ddl.formerName != null || before == null ? ddl.formerName : before.id();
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
                // Renaming a column has no record of its own.
                ddl.table = before == null ? ddl.table : history.reload(change).orElse(null);
            }
            default -> {
                ddl.table = history.reload(change).orElse(null);
                ddl.deeds.add(change.kind()
                        .name()
                        .toLowerCase(Locale.ROOT)
                        .replace("reshape", "alter or drop columns")
                        .replace('_', ' '));
                if (change.kind() == Kind.CREATE) {
                    created.add(ids);
                }
            }
        }
    }

    private void announce(ChangeSink records) {
        for (Pending ddl : pending.values()) {
            Db2Table table = ddl.table;
            String sql = ddl.sql.isEmpty()
                    ? "-- " + (ddl.dropped ? "drop" : String.join(", ", ddl.deeds)) + "; the log has no text"
                    : ddl.sql;
            if (table == null) {
                Optional.ofNullable(ddl.formerName)
                        .ifPresent(name -> notices.gap(
                                name,
                                "The table was renamed, and renamed again or dropped before capture got here",
                                records));
            } else if (ddl.dropped) {
                notices.dropped(table.id(), sql, records);
            } else {
                if (!ddl.deeds.isEmpty() || !ddl.truncated) {
                    notices.ddl(requireNonNullElse(ddl.formerName, table.id()), table.definition(0), sql, records);
                }
                if (ddl.truncated) {
                    notices.truncated(table.id(), records);
                }
            }
        }
        pending.clear();
    }
}
