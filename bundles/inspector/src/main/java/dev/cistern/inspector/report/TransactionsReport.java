package dev.cistern.inspector.report;

import static dev.cistern.inspector.output.TextFormats.alignLeft;
import static dev.cistern.inspector.output.TextFormats.alignRight;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.binlog.cursor.EventGroup;
import dev.cistern.inspector.output.Output;
import dev.cistern.inspector.output.TextFormats;
import dev.cistern.inspector.scan.Report;
import dev.cistern.inspector.scan.TransactionStats;
import org.jspecify.annotations.Nullable;

/** The {@code transactions} command, which prints one line per transaction. */
public final class TransactionsReport implements Report {
    private static final String HEADER =
            "     START         END  TIME                      BYTES      ROWS  OUTCOME        GTID, SUBJECT";

    /** One transaction in the JSON output. The component names are the documented field names. */
    record Line(
            String file,
            long start,
            String endFile,
            long end,
            @Nullable String gtid,
            boolean committed,
            long rows,
            String outcome,
            String time,
            long seconds,
            long bytes,
            String subject) {
        static Line of(TransactionStats transaction) {
            EventGroup group = transaction.group();
            EventGroup.Ending ending = transaction.ending();
            String outcome = ending == null
                    ? "not committed"
                    : switch (ending) {
                        case COMMIT -> "committed";
                        case ROLLBACK -> "rolled back";
                        case PREPARE -> "prepared";
                    };
            return new Line(
                    group.start().file(),
                    group.start().offset(),
                    transaction.end().file(),
                    transaction.end().offset(),
                    group.gtid() == null ? null : group.id(),
                    ending == EventGroup.Ending.COMMIT,
                    transaction.rows(),
                    outcome,
                    TextFormats.instant(transaction.timeMicros()),
                    transaction.seconds(),
                    transaction.bytes(),
                    transaction.subject() + (ending == EventGroup.Ending.PREPARE ? " (XA " + group.xid() + ")" : ""));
        }
    }

    private final Output output;
    private final boolean json;
    private String file = "";

    public TransactionsReport(Output output, boolean json) {
        this.output = output;
        this.json = json;
    }

    @Override
    public void transaction(TransactionStats transaction) {
        if (!transaction.isWanted()) {
            return;
        }
        Line line = Line.of(transaction);
        if (json) {
            output.line(Output.json(line));
            return;
        }
        if (!line.file.equals(file)) {
            file = line.file;
            output.line("# " + file);
            output.line(HEADER);
        }
        output.line(alignRight(line.start, 10) + alignRight(line.end, 12) + "  "
                + TextFormats.time(transaction.timeMicros() / 1_000_000)
                + alignRight(line.bytes, 12) + alignRight(line.rows, 10) + "  "
                + alignLeft(line.outcome, 15)
                + requireNonNullElse(line.gtid, "-") + "  " + line.subject
                + (line.endFile.equals(file) ? "" : "  (ends in " + line.endFile + ")"));
    }

    @Override
    public void finish() {
        if (file.isEmpty() && !json) {
            output.note("No transaction matches.");
        }
    }
}
