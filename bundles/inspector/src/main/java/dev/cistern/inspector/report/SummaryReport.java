package dev.cistern.inspector.report;

import static dev.cistern.inspector.output.TextFormats.alignRight;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.inspector.output.Output;
import dev.cistern.inspector.output.TextFormats;
import dev.cistern.inspector.scan.MappedTable;
import dev.cistern.inspector.scan.Report;
import dev.cistern.inspector.scan.ScannedEvent;
import dev.cistern.inspector.scan.TransactionStats;
import dev.cistern.mysql.sql.StatementEffect;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The {@code summary} command. The totals of events and bytes cover the whole range; all other numbers cover only the
 * tables that the filter includes.
 */
public final class SummaryReport implements Report {
    public static final int MAX_TOP = 1000;

    /** The row counts of one table or of all. The bytes are those of table maps and row events, uncompressed. */
    private static final class Changes {
        long inserts;
        long updates;
        long deletes;
        long bytes;

        void add(ScannedEvent scanned) {
            Op op = scanned.event().type().rowOp();
            inserts += op == Op.INSERT ? scanned.rows() : 0;
            updates += op == Op.UPDATE ? scanned.rows() : 0;
            deletes += op == Op.DELETE ? scanned.rows() : 0;
            bytes += scanned.event().size();
        }
    }

    /** One table in the JSON output. The component names are the documented field names. */
    record TableLine(String db, String table, long inserts, long updates, long deletes, long bytes) {}

    /** The JSON output. The component names are the documented field names. */
    record Summary(
            String serverVersion,
            long events,
            long endOffset,
            long inserts,
            long updates,
            long deletes,
            int files,
            long bytes,
            long transactions,
            long statements,
            List<TableLine> tables,
            List<VolumeHistogram.Bucket> volume,
            List<TransactionsReport.Line> largest,
            List<TransactionsReport.Line> longest) {}

    private final Output output;
    private final boolean json;
    private final int top;
    private final Changes all = new Changes();
    private final Map<TableId, Changes> byTable = new HashMap<>();
    private final VolumeHistogram volume = new VolumeHistogram();
    private final TopTransactions largest;
    private final TopTransactions longest;
    private String serverVersion = "";
    private BinlogOffset end = new BinlogOffset("", 0);
    private int files;
    private long events;
    private long bytes;
    private long transactions;
    private long statements;
    private long firstSecond = Long.MAX_VALUE;
    private long lastSecond;

    public SummaryReport(Output output, boolean json, int top) {
        this.output = output;
        this.json = json;
        this.top = top;
        largest = new TopTransactions(top, TransactionStats::bytes);
        longest = new TopTransactions(top, TransactionStats::seconds);
    }

    @Override
    public void event(ScannedEvent scanned) {
        BinlogCursor cursor = scanned.cursor();
        MappedTable table = scanned.table();
        if (!cursor.isInCompressedTransaction()) {
            files += cursor.eventEnd().file().equals(end.file()) ? 0 : 1;
            end = cursor.eventEnd();
            serverVersion = scanned.event().format().serverVersion();
            events++;
            bytes += scanned.event().size();
        }
        if (table != null && scanned.wanted()) {
            all.add(scanned);
            table.computeAttachment(Changes.class, () -> byTable.computeIfAbsent(table.id(), unused -> new Changes()))
                    .add(scanned);
        } else if (scanned.wanted()
                && cursor.statement() != null
                && cursor.statement().effect() instanceof StatementEffect.Dml) {
            statements++;
        }
    }

    @Override
    public void transaction(TransactionStats transaction) {
        if (transaction.isWanted()) {
            long second = transaction.timeMicros() / 1_000_000;
            transactions++;
            firstSecond = Math.min(firstSecond, second);
            lastSecond = Math.max(lastSecond, second);
            volume.add(second, transaction.bytes());
            largest.offer(transaction);
            longest.offer(transaction);
        }
    }

    @Override
    public void finish() {
        List<TableLine> tables = byTable.entrySet().stream()
                .map(entry -> line(entry.getKey(), entry.getValue()))
                .sorted(Comparator.comparingLong(TableLine::bytes)
                        .reversed()
                        .thenComparing(TableLine::db)
                        .thenComparing(TableLine::table))
                .toList();
        if (json) {
            output.line(Output.json(new Summary(
                    serverVersion,
                    events,
                    end.offset(),
                    all.inserts,
                    all.updates,
                    all.deletes,
                    files,
                    bytes,
                    transactions,
                    statements,
                    tables,
                    volume.buckets(),
                    largest.lines(),
                    longest.lines())));
            return;
        }
        printTotals();
        printSection(
                tables.size() > top ? "Busiest " + top + " of " + tables.size() + " tables" : "Tables",
                "     BYTES       INSERTS       UPDATES       DELETES  TABLE",
                tables.stream()
                        .limit(top)
                        .map(table -> alignRight(TextFormats.size(table.bytes), 10)
                                + countColumn(table.inserts) + countColumn(table.updates) + countColumn(table.deletes)
                                + "  " + table.db + "." + table.table));
        printSection(volume.title(), "", volume.chart().stream());
        String header = "     BYTES          ROWS  SECONDS  START, END, GTID, SUBJECT";
        printSection("Largest transactions", header, largest.lines().stream().map(SummaryReport::describe));
        List<String> slow = longest.lines().stream()
                .filter(line -> line.seconds() > 0)
                .map(SummaryReport::describe)
                .toList();
        if (!slow.isEmpty()) {
            printSection("Longest transactions", header, slow.stream());
        } else if (transactions > 0) {
            printSection("Longest transactions", "", Stream.of("All took less than a second."));
        }
    }

    private void printTotals() {
        if (events == 0) {
            output.line("The range holds no event.");
            return;
        }
        output.line("Server        " + serverVersion);
        output.line("Read          " + TextFormats.count(events, "event") + ", " + TextFormats.size(bytes) + " in "
                + TextFormats.count(files, "file") + ", up to " + end);
        String span = transactions == 0
                ? ""
                : ", from " + TextFormats.time(firstSecond) + " to " + TextFormats.time(lastSecond);
        output.line("Transactions  " + TextFormats.grouped(transactions) + span);
        output.line("Rows          " + TextFormats.count(all.inserts, "insert") + ", "
                + TextFormats.count(all.updates, "update") + ", " + TextFormats.count(all.deletes, "delete"));
        if (statements > 0) {
            output.line("Without rows  " + TextFormats.count(statements, "change") + " logged as SQL");
        }
    }

    private void printSection(String title, String header, Stream<String> content) {
        List<String> lines = content.toList();
        if (!lines.isEmpty()) {
            output.line("");
            output.line(title);
            Stream.concat(Stream.of(header).filter(text -> !text.isEmpty()), lines.stream())
                    .forEach(line -> output.line("  " + line));
        }
    }

    private static TableLine line(TableId table, Changes changes) {
        return new TableLine(
                table.database(), table.table(), changes.inserts, changes.updates, changes.deletes, changes.bytes);
    }

    private static String describe(TransactionsReport.Line line) {
        return alignRight(TextFormats.size(line.bytes()), 10) + countColumn(line.rows())
                + alignRight(line.seconds(), 9) + "  "
                + line.file() + ":" + line.start() + "  " + line.end() + "  " + requireNonNullElse(line.gtid(), "-")
                + "  " + line.subject() + (line.committed() ? "" : "  (" + line.outcome() + ")");
    }

    private static String countColumn(long number) {
        return alignRight(TextFormats.grouped(number), 14);
    }
}
