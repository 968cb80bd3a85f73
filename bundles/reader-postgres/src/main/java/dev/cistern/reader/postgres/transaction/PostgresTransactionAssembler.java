package dev.cistern.reader.postgres.transaction;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.ChangeSource;
import dev.cistern.api.model.Commit;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.model.TransactionInfo;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.rows.Unlogged;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.api.transaction.TransactionManager;
import dev.cistern.common.memory.HeapLimit;
import dev.cistern.common.records.Gap;
import dev.cistern.reader.postgres.connection.ReplicationStream;
import dev.cistern.reader.postgres.decode.DdlEncoder;
import dev.cistern.reader.postgres.decode.DescribedRelation;
import dev.cistern.reader.postgres.decode.LogicalMessages;
import dev.cistern.reader.postgres.decode.RelationCache;
import dev.cistern.reader.postgres.decode.RelationDecoder;
import dev.cistern.reader.postgres.position.Lsn;
import dev.cistern.reader.postgres.position.PostgresPosition;
import dev.cistern.reader.postgres.schema.ddl.DdlTracker;
import dev.cistern.reader.postgres.schema.publication.PublicationReconciler.MissedChanges;
import dev.cistern.reader.postgres.snapshot.WalProgress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Assembles pgoutput's messages into transactions. A small transaction arrives whole, between Begin (B) and Commit (C).
 * A large one is streamed before it commits, in blocks between Stream Start (S) and Stream Stop (E) that interleave
 * with other transactions. It ends with Stream Commit (c) or Stream Abort (A). Only the capture thread uses this class.
 */
public final class PostgresTransactionAssembler implements ReplicationStream.Listener {
    private static final long MICROS_1970_TO_2000 = 946_684_800_000_000L;
    private static final byte[] NO_UNDO_KEY = {};

    private final Capture capture;
    private final RelationCache relations;
    private final WalProgress progress;
    private final DdlTracker tracker;
    private final DdlMarkers markers;
    private final LogicalMessages messages;
    private final RecordWriter writer = new RecordWriter();

    private PostgresPosition position;
    /** The transaction whose changes are arriving. */
    private @Nullable Transaction current;

    private boolean inStreamBlock;

    public PostgresTransactionAssembler(
            Capture capture,
            RelationCache relations,
            DdlTracker tracker,
            WalProgress progress,
            LogicalMessages messages,
            PostgresPosition from) {
        this.messages = messages;
        this.tracker = tracker;
        markers = new DdlMarkers(capture, tracker);
        this.progress = progress;
        progress.advance(from.lsn());
        this.capture = capture;
        this.relations = relations;
        position = from;
    }

    public long lsn() {
        return position.lsn();
    }

    public boolean isBetweenTransactions() {
        return current == null;
    }

    /** Stores a {@code gap} for each table, in the same commit as the reader state that marks the gap as handled. */
    public void storeGaps(Map<TableId, MissedChanges> missed) {
        if (!missed.isEmpty()) {
            List<Gap> gaps = missed.entrySet().stream()
                    .map(gap -> new Gap(
                            capture.schemaOf(TableDefinition.nameOnly(gap.getKey())),
                            gap.getValue().reason(),
                            gap.getValue().isOfNewTable()))
                    .toList();
            capture.commit(Gap.toCommit(gaps, position.text(), System.currentTimeMillis()), position);
        }
    }

    /** Stores the DDL that a poll has found, once the stream has passed it. Call it between transactions. */
    public void storeDueDdl() {
        if (tracker.hasFindingsAt(position.lsn())) {
            insert(
                    "ddl:",
                    records -> tracker.applyFindings(new DdlEncoder(
                            capture, table -> relations.columnsOf(table.id(), table.relation()), records)));
        }
    }

    /** Reports the tables that have had updates or deletes which the stream does not send. */
    public void storeUnsentChanges(List<TableId> tables) {
        if (!tables.isEmpty()) {
            String reason = "Rows were updated or deleted, and the table has no replica identity";
            insert(
                    "gap:",
                    records -> tables.forEach(table ->
                            capture.cascades().reportUnlogged(table, Unlogged.ROUTINE_CHANGE, reason, records)));
        }
    }

    /**
     * Advances the position while no captured table changes. Otherwise the slot would retain the WAL of other tables
     * and databases without limit.
     */
    @Override
    public void keepalive(long sentLsn) {
        if (current == null) {
            if (sentLsn > position.lsn()) {
                position = position.at(sentLsn);
                capture.advance(position);
                progress.advance(sentLsn);
            }
            capture.caughtUp();
        }
    }

    @Override
    public void message(long lsn, ByteReader in) {
        try {
            interpret((char) in.u8(), lsn, in);
        } catch (CisternException e) {
            throw e.at("At " + Lsn.text(lsn));
        } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
            throw unreadable("A message does not parse (" + e.getMessage() + ")")
                    .because(e)
                    .at("At " + Lsn.text(lsn));
        }
    }

    @Override
    public void oversized(long lsn, ByteReader start, int size) {
        String what = "A message";
        int type = start.u8();
        if (type == 'M') {
            start.skip(9);
            if (messages.readPrefix(start).isEmpty()) {
                return;
            }
        } else if ("IUD".indexOf(type) >= 0) {
            long subtransaction = inStreamBlock ? start.bigEndian(4) : 0;
            RelationDecoder table = relations.decoderFor((int) start.bigEndian(4));
            if (table == null) {
                markFirstUse(subtransaction);
                return;
            }
            what = "A change of " + table.table();
        }
        throw HeapLimit.tooLarge(what, size).at("At " + Lsn.text(lsn));
    }

    /** Appends a transaction that the source has not sent, at the current position. */
    private void insert(String idPrefix, ChangeSource records) {
        TransactionInfo info =
                new TransactionInfo(idPrefix + UUID.randomUUID(), System.currentTimeMillis() * 1000, Fields.NONE);
        capture.commit(new Commit(info, position.text(), records), position);
    }

    private void markFirstUse(long subtransaction) {
        DescribedRelation relation = relations.takeFirstUse();
        if (relation != null) {
            Transaction transaction = requireCurrent();
            transaction.add(markers.mark(transaction.id(), relation), subtransaction, NO_UNDO_KEY);
        }
    }

    private void interpret(char type, long lsn, ByteReader in) {
        // Inside a stream block, these messages start with the id of their subtransaction.
        long subtransaction = inStreamBlock && "RYIUDT".indexOf(type) >= 0 ? in.bigEndian(4) : 0;
        switch (type) {
            case 'I', 'U', 'D' -> {
                RelationDecoder table = relations.decoderFor((int) in.bigEndian(4));
                markFirstUse(subtransaction);
                if (table != null) {
                    Op op = type == 'I' ? Op.INSERT : type == 'U' ? Op.UPDATE : Op.DELETE;
                    requireCurrent().add(table.decode(op, lsn, in, writer), subtransaction, NO_UNDO_KEY);
                    writer.release();
                }
            }
            case 'T' -> truncate(lsn, in, subtransaction);
            case 'M' -> logicalMessage(in);
            case 'B' -> {
                in.skip(16);
                enter(xid(in));
            }
            case 'C' -> commit(leave(), in);
            case 'S' -> {
                relations.enterStream(enter(xid(in)).id());
                inStreamBlock = true;
            }
            case 'E' -> {
                leave();
                relations.leaveStream();
                inStreamBlock = false;
            }
            case 'c' -> {
                String xid = xid(in);
                relations.streamCommitted(xid);
                Optional<Transaction> streamed = capture.transactions().find(xid);
                if (streamed.isEmpty()) {
                    throw unreadable("Transaction " + xid + " commits, but none of it was streamed");
                }
                commit(streamed.get(), in);
            }
            case 'A' -> abort(xid(in), in.bigEndian(4));
            case 'R' -> relations.readRelation(in);
            case 'Y' -> relations.readType(in);
            case 'O' -> in.skip(in.remaining());
            default -> throw unreadable("A message has the unknown type " + type);
        }
    }

    /** A message that is not transactional arrives between transactions, and is stored as one of its own. */
    private void logicalMessage(ByteReader in) {
        boolean transactional = in.u8() != 0;
        long end = in.bigEndian(8);
        String prefix = messages.readPrefix(in).orElse(null);
        if (prefix != null && transactional) {
            requireCurrent().add(messages.encode(prefix, end, in, writer), 0, NO_UNDO_KEY);
        } else if (prefix != null && end > position.lsn()) {
            Fields fields = Fields.NONE.with(Field.PREVIOUS_END, position.lsn());
            position = position.at(end);
            TransactionInfo info =
                    new TransactionInfo("message:" + position.text(), System.currentTimeMillis() * 1000, fields);
            capture.commit(
                    new Commit(
                            info, position.text(), records -> records.accept(messages.encode(prefix, end, in, writer))),
                    position);
            progress.advance(end);
        }
        writer.release();
    }

    private void truncate(long lsn, ByteReader in, long subtransaction) {
        long count = in.bigEndian(4);
        in.skip(1);
        for (long i = 0; i < count; i++) {
            RelationDecoder table = relations.decoderForTruncation((int) in.bigEndian(4));
            markFirstUse(subtransaction);
            if (table != null) {
                TableSchema schema = capture.schemaOf(TableDefinition.nameOnly(table.table()));
                writer.start(Op.TRUNCATE, schema).field(Field.LOG_OFFSET, lsn);
                requireCurrent().add(writer.encoded(), subtransaction, NO_UNDO_KEY);
            }
        }
    }

    private void commit(Transaction transaction, ByteReader in) {
        in.skip(9);
        long end = in.bigEndian(8);
        // After a crash, the server may resend transactions that were already acknowledged.
        if (end <= position.lsn()) {
            markers.discard(transaction.id());
            transaction.rollback();
            return;
        }
        Fields fields = Fields.NONE.with(Field.PREVIOUS_END, position.lsn());
        position = position.at(end);
        TransactionInfo info = new TransactionInfo(transaction.id(), in.bigEndian(8) + MICROS_1970_TO_2000, fields);
        progress.recordCommit(Long.parseLong(transaction.id()));
        capture.commit(
                new Commit(info, position.text(), markers.resolve(transaction.id(), transaction.commit())), position);
        progress.advance(end);
    }

    /** The server also sends Stream Abort for transactions of which it has streamed nothing. */
    private void abort(String xid, long subtransaction) {
        relations.streamAborted(xid);
        capture.transactions().find(xid).ifPresent(transaction -> {
            if (xid.equals(Long.toString(subtransaction))) {
                markers.discard(xid);
                transaction.rollback();
            } else {
                transaction.dropSubtransaction(subtransaction);
            }
        });
    }

    private Transaction enter(String xid) {
        if (current != null) {
            throw unreadable("Transaction " + xid + " begins inside another");
        }
        TransactionManager transactions = capture.transactions();
        current = transactions.find(xid).orElseGet(() -> transactions.begin(xid, position));
        return current;
    }

    private Transaction leave() {
        Transaction left = requireCurrent();
        current = null;
        return left;
    }

    private Transaction requireCurrent() {
        if (current == null) {
            throw unreadable("A message lies outside any transaction");
        }
        return current;
    }

    private static String xid(ByteReader in) {
        return Long.toString(in.bigEndian(4));
    }

    private static CisternException unreadable(String what) {
        return CisternException.fatal(
                what, "Start the store to read it again; if that fails too, report it with the server's version");
    }
}
