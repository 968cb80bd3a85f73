package dev.cistern.inspector.report;

import static dev.cistern.inspector.output.TextFormats.alignLeft;
import static dev.cistern.inspector.output.TextFormats.alignRight;
import static java.util.Objects.requireNonNull;

import dev.cistern.api.model.TableId;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventGroup;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.gtid.Gtid;
import dev.cistern.binlog.gtid.GtidEvent;
import dev.cistern.inspector.output.Output;
import dev.cistern.inspector.output.TextFormats;
import dev.cistern.inspector.scan.MappedTable;
import dev.cistern.inspector.scan.Report;
import dev.cistern.inspector.scan.ScannedEvent;
import dev.cistern.mysql.sql.StatementEffect;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The {@code events} command, which prints one line per event. With a table filter, a transaction is shown only if one
 * of its events matches, and without the events of other tables.
 */
public final class EventsReport implements Report {
    private static final String HEADER =
            "  POSITION        HEX        NEXT        HEX  TIME                     SIZE  GTID NO.  EVENT";
    private static final int EVENT_COLUMN = HEADER.indexOf("EVENT");
    private static final int MAX_DEFERRED = 16;

    private final Output output;
    private final boolean json;
    private final boolean verbose;

    private final Set<TableId> tablesWithoutNames = new HashSet<>();

    /** Prints the first events of the current transaction. They are held back until one of its events matches. */
    private final List<Runnable> deferred = new ArrayList<>();

    private boolean showsTransaction;
    private String file = "";

    /** The JSON separator before the next event of a compressed transaction; null outside such a transaction. */
    private @Nullable String payloadSeparator;

    public EventsReport(Output output, boolean json, boolean verbose) {
        this.output = output;
        this.json = json;
        this.verbose = verbose;
    }

    @Override
    public void event(ScannedEvent scanned) {
        BinlogCursor cursor = scanned.cursor();
        if (cursor.opensGroup() || (cursor.openGroup() == null && cursor.group() == null)) {
            deferred.clear();
            showsTransaction = false;
        }
        if (scanned.wanted()) {
            deferred.forEach(Runnable::run);
            deferred.clear();
            showsTransaction = true;
            printer(scanned).run();
            printRows(scanned);
        } else if (scanned.table() == null && !scanned.isDmlOrDdl()) {
            if (showsTransaction) {
                printer(scanned).run();
            } else if (cursor.group() != null && deferred.size() < MAX_DEFERRED) {
                deferred.add(printer(scanned));
            }
        }
    }

    @Override
    public void finish() {
        closePayload();
    }

    /**
     * Formats an event now, and returns an action that prints it. The action stays valid after the cursor has moved on.
     */
    private Runnable printer(ScannedEvent scanned) {
        BinlogCursor cursor = scanned.cursor();
        Event event = scanned.event();
        EventGroup group = cursor.group();
        Gtid gtid = group == null ? null : group.gtid();
        BinlogOffset start = cursor.eventStart();
        Map<String, Object> details = EventDetails.of(scanned, verbose || json);
        if (!json) {
            String line = formatOffset(start.offset()) + "  "
                    + formatOffset(cursor.eventEnd().offset()) + "  "
                    + TextFormats.time(event.epochSecond())
                    + alignRight(event.size(), 10)
                    + alignRight(gtid == null ? "-" : Long.toUnsignedString(gtid.number()), 10) + "  "
                    + indent(scanned) + EventDetails.type(event) + "  " + EventDetails.describe(details);
            return () -> printLine(start.file(), line);
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("file", start.file());
        fields.put("pos", start.offset());
        fields.put("nextPos", cursor.eventEnd().offset());
        fields.put("size", event.size());
        fields.put("type", EventDetails.type(event));
        fields.put("time", TextFormats.instant(event.epochSecond() * 1_000_000));
        fields.put("gtid", gtid == null ? null : gtid.toString());
        fields.putAll(details);
        if (verbose && scanned.rows() > 0) {
            List<Object> rows = new ArrayList<>();
            valuesOf(requireNonNull(scanned.table())).forEach(event, rows::add);
            fields.put("values", rows);
        }
        boolean inPayload = cursor.isInCompressedTransaction();
        boolean opensPayload = event.type() == EventType.TRANSACTION_PAYLOAD;
        return () -> printJson(TextFormats.oneLine(Output.json(fields)), inPayload, opensPayload);
    }

    private void printLine(String eventFile, String line) {
        if (!eventFile.equals(file)) {
            output.line("# " + eventFile);
            output.line(HEADER);
            file = eventFile;
        }
        output.line(line);
    }

    /**
     * Prints a compressed transaction as one line with its events nested inside, so that each line starts at the
     * position where the previous one ends.
     */
    private void printJson(String object, boolean inPayload, boolean opensPayload) {
        if (inPayload && payloadSeparator != null) {
            output.text(payloadSeparator + object);
            payloadSeparator = ",";
            return;
        }
        closePayload();
        output.text(opensPayload ? object.substring(0, object.length() - 1) + ",\"events\":[" : object + "\n");
        payloadSeparator = opensPayload ? "" : null;
    }

    private void closePayload() {
        if (payloadSeparator != null) {
            output.text("]}\n");
            payloadSeparator = null;
        }
    }

    private void printRows(ScannedEvent scanned) {
        if (verbose && !json && scanned.rows() > 0) {
            String margin = " ".repeat(EVENT_COLUMN) + indent(scanned) + "  ";
            RowValues values = valuesOf(requireNonNull(scanned.table()));
            values.forEach(
                    scanned.event(), images -> images.forEach((side, columns) -> printImage(margin, side, columns)));
        }
    }

    private void printImage(String margin, String side, Map<String, String> columns) {
        String values = columns.entrySet().stream().map(Object::toString).collect(Collectors.joining(", "));
        output.line(margin + alignLeft(side, 8) + values);
    }

    private RowValues valuesOf(MappedTable table) {
        return table.computeAttachment(
                RowValues.class,
                () -> new RowValues(table, cause -> {
                    if (tablesWithoutNames.add(table.id())) {
                        output.note("Columns are shown by their numbers. " + cause.getMessage());
                    }
                }));
    }

    private static String formatOffset(long offset) {
        return alignRight(offset, 10) + alignRight("0x" + Long.toHexString(offset), 11);
    }

    /**
     * Indents by level: 0 for the GTID, 1 for BEGIN and the commit, 2 for statements and table maps, and 3 for rows.
     * Events inside a compressed transaction get one more level.
     */
    private static String indent(ScannedEvent scanned) {
        BinlogCursor cursor = scanned.cursor();
        EventGroup group = cursor.group();
        BinlogCursor.Statement statement = cursor.statement();
        if (group == null || GtidEvent.of(scanned.event()) != null) {
            return "";
        }
        boolean opensOrEnds = group.ending() != null
                || scanned.event().type() == EventType.TRANSACTION_PAYLOAD
                || (statement != null && statement.effect() == StatementEffect.Marker.BEGIN);
        int level = opensOrEnds ? 1 : scanned.event().type().rowOp() == null ? 2 : 3;
        return "  ".repeat(level + (cursor.isInCompressedTransaction() ? 1 : 0));
    }
}
