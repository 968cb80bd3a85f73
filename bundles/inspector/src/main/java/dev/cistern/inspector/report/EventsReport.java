package dev.cistern.inspector.report;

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

/** A line for each event. Under a filter, a transaction shows once one of its events is wanted, without the other tables. */
public final class EventsReport implements Report {
    private static final String HEADER =
            "  POSITION        HEX        NEXT        HEX  TIME                     SIZE  GTID NO.  EVENT";
    private static final int EVENT_COLUMN = HEADER.indexOf("EVENT");
    private static final int MAX_HELD = 16;

    private final Output output;
    private final boolean json;
    private final boolean verbose;

    private final Set<TableId> unnamed = new HashSet<>();

    /** The first events of a transaction of which none has been wanted yet. */
    private final List<Runnable> held = new ArrayList<>();

    private boolean showsTransaction;
    private String file = "";

    /** In JSON, what goes before the next event inside a compressed transaction; null outside one. */
    private @Nullable String packedSeparator;

    public EventsReport(Output output, boolean json, boolean verbose) {
        this.output = output;
        this.json = json;
        this.verbose = verbose;
    }

    @Override
    public void event(ScannedEvent step) {
        BinlogCursor cursor = step.cursor();
        if (cursor.opensGroup() || (cursor.openGroup() == null && cursor.group() == null)) {
            held.clear();
            showsTransaction = false;
        }
        if (step.wanted()) {
            held.forEach(Runnable::run);
            held.clear();
            showsTransaction = true;
            printer(step).run();
            showRows(step);
        } else if (step.table() == null && !isOtherTables(cursor.statement())) {
            if (showsTransaction) {
                printer(step).run();
            } else if (cursor.group() != null && held.size() < MAX_HELD) {
                held.add(printer(step));
            }
        }
    }

    @Override
    public void finish() {
        closePayload();
    }

    /** It outlives the step. */
    private Runnable printer(ScannedEvent step) {
        BinlogCursor cursor = step.cursor();
        Event event = step.event();
        EventGroup group = cursor.group();
        Gtid gtid = group == null ? null : group.gtid();
        BinlogOffset start = cursor.start();
        Map<String, Object> facts = EventDetails.of(step, verbose || json);
        if (!json) {
            String line = place(start.offset()) + "  " + place(cursor.end().offset()) + "  "
                    + TextFormats.time(event.epochSecond())
                    + TextFormats.right(event.size(), 10)
                    + TextFormats.right(gtid == null ? "-" : Long.toUnsignedString(gtid.number()), 10) + "  "
                    + indent(step) + EventDetails.type(event) + "  " + EventDetails.describe(facts);
            return () -> printLine(start.file(), line);
        }
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("file", start.file());
        fields.put("pos", start.offset());
        fields.put("nextPos", cursor.end().offset());
        fields.put("size", event.size());
        fields.put("type", EventDetails.type(event));
        fields.put("time", TextFormats.instant(event.epochSecond() * 1_000_000));
        fields.put("gtid", gtid == null ? null : gtid.toString());
        fields.putAll(facts);
        if (verbose && step.rows() > 0) {
            List<Object> rows = new ArrayList<>();
            valuesOf(requireNonNull(step.table())).forEach(event, rows::add);
            fields.put("values", rows);
        }
        boolean packed = cursor.isPacked();
        boolean packs = event.type() == EventType.TRANSACTION_PAYLOAD;
        return () -> printJson(TextFormats.oneLine(Output.json(fields)), packed, packs);
    }

    private void printLine(String ofFile, String line) {
        if (!ofFile.equals(file)) {
            output.line("# " + ofFile);
            output.line(HEADER);
            file = ofFile;
        }
        output.line(line);
    }

    /** A compressed transaction is one line, with its events inside, so that the lines' positions follow each other. */
    private void printJson(String object, boolean packed, boolean packs) {
        if (packed && packedSeparator != null) {
            output.text(packedSeparator + object);
            packedSeparator = ",";
            return;
        }
        closePayload();
        output.text(packs ? object.substring(0, object.length() - 1) + ",\"events\":[" : object + "\n");
        packedSeparator = packs ? "" : null;
    }

    private void closePayload() {
        if (packedSeparator != null) {
            output.text("]}\n");
            packedSeparator = null;
        }
    }

    private void showRows(ScannedEvent step) {
        if (verbose && !json && step.rows() > 0) {
            String margin = " ".repeat(EVENT_COLUMN) + indent(step) + "  ";
            valuesOf(requireNonNull(step.table()))
                    .forEach(
                            step.event(),
                            images -> images.forEach((side, columns) -> output.line(margin
                                    + TextFormats.left(side, 8)
                                    + columns.entrySet().stream()
                                            .map(Object::toString)
                                            .collect(Collectors.joining(", ")))));
        }
    }

    private RowValues valuesOf(MappedTable table) {
        return table.attached(
                RowValues.class,
                () -> new RowValues(table, why -> {
                    if (unnamed.add(table.id())) {
                        output.note("Columns are shown by their numbers. " + why.getMessage());
                    }
                }));
    }

    private static boolean isOtherTables(BinlogCursor.@Nullable Statement statement) {
        return statement != null
                && (statement.effect() instanceof StatementEffect.Dml
                        || statement.effect() instanceof StatementEffect.Ddl);
    }

    private static String place(long offset) {
        return TextFormats.right(offset, 10) + TextFormats.right("0x" + Long.toHexString(offset), 11);
    }

    /** The GTID, then what opens and ends the transaction, then its statements and maps, then their rows. */
    private static String indent(ScannedEvent step) {
        BinlogCursor cursor = step.cursor();
        EventGroup group = cursor.group();
        BinlogCursor.Statement statement = cursor.statement();
        if (group == null || GtidEvent.of(step.event()) != null) {
            return "";
        }
        boolean frames = group.ending() != null
                || step.event().type() == EventType.TRANSACTION_PAYLOAD
                || (statement != null && statement.effect() == StatementEffect.Marker.BEGIN);
        return "  ".repeat((frames ? 1 : step.event().type().rowOp() == null ? 2 : 3) + (cursor.isPacked() ? 1 : 0));
    }
}
