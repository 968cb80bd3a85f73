package dev.cistern.reader.oracle.transaction;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.reader.Capture;
import dev.cistern.reader.oracle.connection.OracleErrors;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.connection.mining.RedoStream;
import dev.cistern.reader.oracle.decode.OracleRecordWriter;
import dev.cistern.reader.oracle.position.KnownTransactionStarts;
import dev.cistern.reader.oracle.position.OraclePosition;
import dev.cistern.reader.oracle.schema.OracleSchemaHistory;
import dev.cistern.support.capture.TableEventWriter;
import dev.cistern.support.capture.Veil;
import java.util.Optional;
import java.util.function.LongUnaryOperator;

/** Follows mined rows: filters changes into their transactions, stores those that commit, and keeps the position. */
public final class RedoInterpreter {
    private final Capture capture;
    private final RedoStream redo;
    private final OracleSchemaHistory history;
    private final OracleRecordWriter records;
    private final OracleTransactionAssembler assembler;
    private final KnownTransactionStarts beginnings;
    private final TableEventWriter notices;
    private final OraclePosition stored;
    private final LongUnaryOperator toUtc;
    private OraclePosition position;

    /** The operator turns seconds on the server's clock into seconds of UTC. */
    public RedoInterpreter(
            Capture capture,
            RedoStream redo,
            OracleSchemaHistory history,
            OracleRecordWriter records,
            Veil veil,
            OraclePosition from,
            LongUnaryOperator toUtc) {
        this.capture = capture;
        this.redo = redo;
        this.history = history;
        this.records = records;
        this.toUtc = toUtc;
        stored = from;
        position = from;
        assembler = new OracleTransactionAssembler(
                capture.transactions(), veil, row -> position.resumingAt(redo.sequences(), row.scn()));
        beginnings = new KnownTransactionStarts(capture.state());
        notices = new TableEventWriter(capture);
    }

    public void accept(RedoRow row) {
        switch (row.code()) {
            case RedoRow.START -> beginnings.note(row);
            case RedoRow.COMMIT -> commit(row);
            case RedoRow.ROLLBACK -> {
                beginnings.note(row);
                assembler.drop(row);
            }
            case RedoRow.MISSING_SCN ->
                throw CisternException.fatal(
                        "LogMiner reports that redo is missing at SCN " + row.scn(), OracleErrors.LOST_LOG);
            default -> {
                if (row.code() == RedoRow.DDL || history.mayCapture(row.object())) {
                    assembler.change(row);
                }
            }
        }
    }

    /** Moves the position past what has been read. */
    public void advance() {
        capture.advance(resume());
    }

    private void commit(RedoRow row) {
        boolean whole = beginnings.note(row);
        if (stored.covers(row)) {
            assembler.drop(row);
            return;
        }
        Optional<ChangeSource> changes = assembler.commit(row, records.committedAt(row.scn()));
        position = position.after(row);
        OraclePosition resume = resume();
        ChangeSource checked = sink -> {
            if (!whole) {
                notices.gap(
                        "This transaction began before the first log that the store read, so its first changes may be missing",
                        sink);
            }
            changes.ifPresent(source -> source.drainTo(sink));
        };
        Fields fields = Fields.NONE.with(Field.LOG_OFFSET, row.scn());
        TransactionInfo info =
                new TransactionInfo(row.transactionId(), toUtc.applyAsLong(row.time()) * 1_000_000, fields);
        capture.commit(new Commit(info, resume.text(), checked), resume);
    }

    private OraclePosition resume() {
        Optional<OraclePosition> oldest = capture.transactions().oldestStart().map(OraclePosition.class::cast);
        // A thread that was found after the oldest transaction began is found again by its SCN.
        return oldest.map(start -> position.resumingAt(start.sequences(), start.fromScn()))
                .orElseGet(() -> position.resumingAt(
                        redo.sequences(), position.scn() == stored.scn() ? stored.fromScn() : position.scn()));
    }
}
