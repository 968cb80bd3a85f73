package dev.cistern.reader.mysql.decode;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventGroup;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.CorruptEventException;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.row.RowDecoder;
import dev.cistern.binlog.row.TableMapCache;
import dev.cistern.binlog.schema.LayoutResolver;
import dev.cistern.binlog.schema.MySqlCatalogue;
import dev.cistern.binlog.table.OceanBaseLayout;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.TableMap;
import dev.cistern.mysql.sql.StatementEffect;
import dev.cistern.reader.mysql.cascade.CascadeTracker;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the events of a transaction into records. An event that may hold a change is stored, excluded by the filter,
 * or refused with an error; it is never skipped silently. Only the capture thread uses an instance.
 */
public final class EventDecoder {
    public static final String SKIP_REMEDY = "To skip this transaction and leave a gap, run cdc:reposition NAME next";

    private final Capture capture;
    private final LayoutResolver layouts;
    private final BiFunction<TableMap, BinlogOffset, TableLayout> layoutAt;
    private final StatementDecoder statements;
    private final CascadeTracker cascades;
    private final @Nullable OceanBaseRowChecks oceanBaseChecks;
    private final RecordWriter writer = new RecordWriter();

    /** The row decoder of each mapped table; empty for a table that neither capture nor a cascade needs. */
    private final TableMapCache<Optional<RowDecoder>> decoders = new TableMapCache<>(this::compile);

    private BinlogOffset tableMapStart = BinlogOffset.startOf("");
    /** Whether the current transaction has stored a change as SQL. Such a change cannot be rolled back reliably. */
    private boolean hasStatementRecord;

    public EventDecoder(
            Capture capture,
            LayoutResolver layouts,
            BiFunction<TableMap, BinlogOffset, TableLayout> layoutAt,
            StatementDecoder statements,
            CascadeTracker cascades,
            boolean oceanBase) {
        this.cascades = cascades;
        oceanBaseChecks = oceanBase ? new OceanBaseRowChecks() : null;
        this.capture = capture;
        this.layouts = layouts;
        this.layoutAt = layoutAt;
        this.statements = statements;
    }

    static boolean captures(Capture capture, TableId table) {
        return !MySqlCatalogue.isSystem(table) && capture.includes(table);
    }

    /** Called at a group's first event. Fails if the previous group has no end, or this group has no start. */
    public static void requireIntactBoundary(BinlogCursor cursor, EventGroup group) {
        EventGroup interrupted = cursor.abandonedGroup();
        if (interrupted != null) {
            throw CisternException.fatal(
                    "The transaction at " + interrupted.start() + " has no end",
                    "Read an intact copy of its file. " + SKIP_REMEDY);
        }
        if (group.isMissingStart()) {
            throw CisternException.fatal("This event lies inside a transaction whose start was not read", SKIP_REMEDY);
        }
    }

    /** Called for an event that is not decoded. Fails if skipping the event could lose changes. */
    public static void requireSkippable(Event event) {
        if (event.type() == EventType.INCIDENT) {
            throw CisternException.fatal(
                    "The server reports that changes are missing from its binlog here",
                    "See the server's error log. " + SKIP_REMEDY);
        }
        if (event.type() == EventType.UNKNOWN && !event.isIgnorable()) {
            throw CisternException.fatal(
                    "An event of the unknown type " + event.typeCode() + " cannot be read",
                    "Turn off the feature that writes it. " + SKIP_REMEDY);
        }
    }

    /** Call it between statements. */
    public void confirmForeignKeys() {
        if (cascades.confirmIfDue()) {
            decoders.clear();
        }
    }

    /** Adds the records of the cursor's current event to a transaction. */
    public void add(BinlogCursor cursor, Transaction transaction) {
        Event event = cursor.event();
        BinlogCursor.Statement statement = cursor.statement();
        hasStatementRecord &= !cursor.opensGroup();
        if (event.type().rowOp() != null) {
            RowDecoder decoder = decoders.get(event).orElse(null);
            Consumer<ByteWriter> buffer = decoder == null
                    ? null
                    : cascades.bufferFor(event, decoder.schema().table(), transaction::add);
            if (decoder != null && buffer != null) {
                Consumer<ByteWriter> records =
                        oceanBaseChecks == null ? buffer : oceanBaseChecks.correcting(decoder.schema(), buffer);
                decoder.decode(event, cursor.eventStart().offset(), writer, records);
                writer.release();
            }
        } else if (event.type() == EventType.TABLE_MAP) {
            confirmForeignKeys();
            tableMapStart = cursor.eventStart();
            decoders.add(event);
        } else if (statement != null) {
            add(statement, requireNonNull(cursor.group()), transaction);
        } else {
            requireSkippable(event);
        }
    }

    private void add(BinlogCursor.Statement statement, EventGroup group, Transaction transaction) {
        StatementEffect effect = statement.effect();
        if (hasStatementRecord
                && (effect == StatementEffect.Marker.ROLLBACK || effect instanceof StatementEffect.RollbackTo)) {
            throw CisternException.fatal(
                    "A change that was logged as a statement is rolled back here, but remains in effect if its table is not transactional",
                    SKIP_REMEDY);
        }
        if (effect instanceof StatementEffect.Savepoint savepoint) {
            transaction.savepoint(savepoint.name());
        } else if (effect instanceof StatementEffect.RollbackTo target) {
            if (!transaction.rollbackTo(target.name())) {
                throw CorruptEventException.of("it rolls back to the unknown savepoint " + target.name());
            }
        } else if (effect instanceof StatementEffect.Ddl || effect instanceof StatementEffect.Dml) {
            hasStatementRecord |= statements.apply(statement, group.isExplicit(), transaction);
            if (!effect.changes().isEmpty()) {
                decoders.clear();
            }
        }
    }

    private Optional<RowDecoder> compile(Event event) {
        TableId table = TableMap.tableName(event);
        boolean captured = captures(capture, table);
        if (!captured && !cascades.involves(table)) {
            return Optional.empty();
        }
        TableMap map = TableMap.of(event);
        if (layouts.isSequence(map)) {
            return Optional.empty();
        }
        Optional<OceanBaseLayout> fitted =
                oceanBaseChecks == null ? Optional.empty() : layouts.resolveForOceanBase(map);
        TableLayout layout = fitted.isPresent() ? fitted.get().layout() : layoutAt.apply(map, tableMapStart);
        TableSchema schema =
                captured ? capture.schemaOf(layout.definition()) : cascades.schemaOfUncaptured(layout.definition());
        return Optional.of(new RowDecoder(
                fitted.map(OceanBaseLayout::map).orElse(map), layout, schema, layouts.labelResolver(map)));
    }
}
