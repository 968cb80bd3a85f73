package dev.cistern.reader.mysql.changes;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.binlog.event.Damage;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.event.LogPoint;
import dev.cistern.binlog.log.Cursor;
import dev.cistern.binlog.log.Group;
import dev.cistern.binlog.row.RowDecoder;
import dev.cistern.binlog.row.TableMaps;
import dev.cistern.binlog.schema.Catalogue;
import dev.cistern.binlog.schema.TableLayouts;
import dev.cistern.binlog.sql.Effect;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.TableMap;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Adds the events of a transaction to it. One that may hold a change is stored, filtered or refused, never skipped. */
final class GroupChanges {
    private final Capture capture;
    private final TableLayouts layouts;
    private final BiFunction<TableMap, LogPoint, TableLayout> layoutAt;
    private final StatementChanges statements;
    private final @Nullable ConvertedRows converted;
    private final RecordWriter writer = new RecordWriter();

    /** A table is judged by its map, before anything of its rows is read. One that is left out has no decoder. */
    private final TableMaps<Optional<RowDecoder>> decoders = new TableMaps<>(this::compile);

    private LogPoint mapStart = LogPoint.startOf("");
    private boolean holdsStatement;

    GroupChanges(
            Capture capture,
            TableLayouts layouts,
            BiFunction<TableMap, LogPoint, TableLayout> layoutAt,
            StatementChanges statements,
            boolean oceanBase) {
        converted = oceanBase ? new ConvertedRows() : null;
        this.capture = capture;
        this.layouts = layouts;
        this.layoutAt = layoutAt;
        this.statements = statements;
    }

    static boolean captures(Capture capture, TableId table) {
        return !Catalogue.isSystem(table) && capture.includes(table);
    }

    /** For a group's first event. */
    static void requireWhole(Cursor cursor, Group group) {
        Group interrupted = cursor.interrupted();
        if (interrupted != null) {
            throw Refusals.endless(interrupted.start());
        }
        if (group.isHeadless()) {
            throw Refusals.headless();
        }
    }

    /** For an event that is not decoded. */
    static void requireHarmless(Event event) {
        if (event.type() == EventType.INCIDENT) {
            throw Refusals.incident();
        }
        if (event.type() == EventType.UNKNOWN && !event.isIgnorable()) {
            throw Refusals.unknownEvent(event.code());
        }
    }

    void add(Cursor cursor, Transaction into) {
        Event event = cursor.event();
        Cursor.Statement statement = cursor.statement();
        holdsStatement &= !cursor.opensGroup();
        if (event.type().rowOp() != null) {
            Optional<RowDecoder> decoder = decoders.of(event);
            if (decoder.isPresent()) {
                decoder.get()
                        .decode(
                                event,
                                cursor.start().offset(),
                                writer,
                                converted == null
                                        ? into::add
                                        : converted.guard(decoder.get().schema(), into::add));
                writer.release();
            }
        } else if (event.type() == EventType.TABLE_MAP) {
            mapStart = cursor.start();
            decoders.add(event);
        } else if (statement != null) {
            add(statement, requireNonNull(cursor.group()), into);
        } else {
            requireHarmless(event);
        }
    }

    private void add(Cursor.Statement statement, Group group, Transaction into) {
        Effect effect = statement.effect();
        if (holdsStatement && (effect == Effect.Marker.ROLLBACK || effect instanceof Effect.RollbackTo)) {
            throw Refusals.statementRolledBack();
        }
        if (effect instanceof Effect.Savepoint savepoint) {
            into.savepoint(savepoint.name());
        } else if (effect instanceof Effect.RollbackTo target) {
            if (!into.rollbackTo(target.name())) {
                throw Damage.of("it rolls back to the unknown savepoint " + target.name());
            }
        } else if (effect instanceof Effect.Ddl || effect instanceof Effect.Dml) {
            holdsStatement |= statements.apply(statement, group.isExplicit(), into);
            if (!effect.changes().isEmpty()) {
                decoders.clear();
            }
        }
    }

    private Optional<RowDecoder> compile(Event event) {
        if (!captures(capture, TableMap.tableName(event))) {
            return Optional.empty();
        }
        TableMap map = TableMap.of(event);
        if (layouts.isSequence(map)) {
            return Optional.empty();
        }
        TableLayout layout = layoutAt.apply(map, mapStart);
        return Optional.of(new RowDecoder(map, layout, capture.schemaOf(layout.definition()), layouts.labelsOf(map)));
    }
}
