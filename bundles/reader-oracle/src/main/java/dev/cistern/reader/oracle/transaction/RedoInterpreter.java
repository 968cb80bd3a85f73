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

/**
 * Processes the stream of redo rows: buffers the changes of captured tables, stores committed transactions, and tracks
 * the position. Only the capture thread uses an instance.
 */
public final class RedoInterpreter {
    private final Capture capture;
    private final RedoStream redo;
    private final OracleSchemaHistory history;
    private final OracleRecordWriter recordWriter;
    private final OracleTransactionAssembler assembler;
    private final KnownTransactionStarts knownStarts;
    private final TableEventWriter events;
    private final OraclePosition stored;
    private final LongUnaryOperator toUtc;
    private OraclePosition position;

    /**
     * Creates an interpreter.
     *
     * @param toUtc converts seconds on the server's clock to epoch seconds
     */
    public RedoInterpreter(
            Capture capture,
            RedoStream redo,
            OracleSchemaHistory history,
            OracleRecordWriter recordWriter,
            Veil veil,
            OraclePosition from,
            LongUnaryOperator toUtc) {
        this.capture = capture;
        this.redo = redo;
        this.history = history;
        this.recordWriter = recordWriter;
        this.toUtc = toUtc;
        stored = from;
        position = from;
        assembler = new OracleTransactionAssembler(
                capture.transactions(), veil, row -> position.resumingAt(redo.sequences(), row.scn()));
        knownStarts = new KnownTransactionStarts(capture.state());
        events = new TableEventWriter(capture);
    }

    public void accept(RedoRow row) {
        switch (row.operationCode()) {
            case RedoRow.START -> knownStarts.recordBoundary(row);
            case RedoRow.COMMIT -> commit(row);
            case RedoRow.ROLLBACK -> {
                knownStarts.recordBoundary(row);
                assembler.rollback(row);
            }
            case RedoRow.MISSING_SCN ->
                throw CisternException.fatal(
                        "LogMiner reports that redo is missing at SCN " + row.scn(), OracleErrors.LOST_LOG_REMEDY);
            default -> {
                if (row.operationCode() == RedoRow.DDL || history.mayCapture(row.objectId())) {
                    assembler.addChange(row);
                }
            }
        }
    }

    /** Moves the store's position past the redo that has been read. */
    public void advance() {
        capture.advance(resumePosition());
    }

    private void commit(RedoRow row) {
        boolean readFromStart = knownStarts.recordBoundary(row);
        if (stored.covers(row)) {
            assembler.rollback(row);
            return;
        }
        Optional<ChangeSource> changes = assembler.commit(row, recordWriter.beginTransaction(row.scn()));
        position = position.after(row);
        OraclePosition resume = resumePosition();
        ChangeSource changesWithGap = sink -> {
            if (!readFromStart) {
                events.writeGap(
                        "This transaction began before the first log that the store read, so its first changes may be missing",
                        sink);
            }
            changes.ifPresent(source -> source.drainTo(sink));
        };
        Fields fields = Fields.NONE.with(Field.LOG_OFFSET, row.scn());
        TransactionInfo info =
                new TransactionInfo(row.transactionId(), toUtc.applyAsLong(row.clockSeconds()) * 1_000_000, fields);
        capture.commit(new Commit(info, resume.text(), changesWithGap), resume);
    }

    private OraclePosition resumePosition() {
        Optional<OraclePosition> oldest = capture.transactions().oldestStart().map(OraclePosition.class::cast);
        // A redo thread that appeared after the oldest open transaction began is not in that transaction's sequences.
        // After a restart, the thread is found again from fromScn.
        return oldest.map(start -> position.resumingAt(start.sequences(), start.fromScn()))
                .orElseGet(() -> position.resumingAt(
                        redo.sequences(), position.scn() == stored.scn() ? stored.fromScn() : position.scn()));
    }
}
