package dev.cistern.reader.oracle.transaction;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.reader.oracle.connection.OracleErrors;
import dev.cistern.reader.oracle.connection.mining.RedoRow;
import dev.cistern.reader.oracle.connection.mining.RedoStream;
import dev.cistern.reader.oracle.decode.OracleRecordWriter;
import dev.cistern.reader.oracle.position.OraclePosition;
import dev.cistern.reader.oracle.schema.OracleSchemaHistory;
import dev.cistern.support.capture.TableEventWriter;
import dev.cistern.support.capture.Veil;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;

/**
 * Processes the stream of redo rows: buffers the changes of captured tables, stores committed transactions, and tracks
 * the position. Only the capture thread uses an instance.
 */
public final class RedoInterpreter {
    private static final String STARTED_IN_THE_PAST = "beginnings";

    private final Capture capture;
    private final RedoStream redo;
    private final OracleSchemaHistory history;
    private final OracleRecordWriter recordWriter;
    private final OracleTransactionAssembler firstPass;
    private final OracleTransactionAssembler secondPass;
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
        Function<RedoRow, Position> restartPosition = row -> position.resumingAt(redo.sequences(), row.scn());
        firstPass = new OracleTransactionAssembler(capture.transactions(), veil, "", restartPosition);
        secondPass = new OracleTransactionAssembler(capture.transactions(), veil, " (mined again)", restartPosition);
        events = new TableEventWriter(capture);
    }

    /** Records that the transactions that were open at the store's start are unknown, so any of them may have had captured changes. */
    public static void noteStartInThePast(ReaderState state) {
        state.put(STARTED_IN_THE_PAST, new byte[] {1});
    }

    public void accept(RedoRow row) {
        switch (row.operationCode()) {
            // A transaction's rows come again from its start after a retry.
            case RedoRow.START -> passOf(row).rollback(row);
            case RedoRow.COMMIT -> commit(row);
            case RedoRow.ROLLBACK -> firstPass.rollback(row);
            case RedoRow.MISSING_SCN ->
                throw CisternException.fatal(
                        "LogMiner reports that redo is missing at SCN " + row.scn(), OracleErrors.LOST_LOG_REMEDY);
            default -> {
                if (row.operationCode() == RedoRow.DDL || history.mayCapture(row.objectId())) {
                    addChange(row);
                }
            }
        }
    }

    /** Moves the store's position past the redo that has been read. */
    public void advance() {
        capture.advance(resumePosition());
    }

    /** No commit follows a row of the XID 0.0.0. DDL commits by itself, but whether any other change lasted is unknown. */
    private void addChange(RedoRow row) {
        if (row.xid() != 0) {
            passOf(row).addChange(row);
        } else {
            firstPass.addUncertain(row);
            commit(row);
        }
    }

    private OracleTransactionAssembler passOf(RedoRow row) {
        return row.pass() == RedoRow.Pass.SECOND ? secondPass : firstPass;
    }

    private void commit(RedoRow row) {
        Optional<ChangeSource> changes = stored.covers(row)
                ? Optional.empty()
                : passOf(row).commit(row, recordWriter.beginTransaction(row.scn()));
        firstPass.rollback(row);
        secondPass.rollback(row);
        if (stored.covers(row)) {
            return;
        }
        position = position.after(row);
        OraclePosition resume = resumePosition();
        boolean mayLackChanges = row.pass() == RedoRow.Pass.INCOMPLETE
                && (changes.isPresent()
                        || capture.state().get(STARTED_IN_THE_PAST).isPresent());
        ChangeSource changesWithGap = sink -> {
            if (mayLackChanges) {
                events.writeGap(
                        "This transaction began before the database's oldest log, so some of its changes may be missing",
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
