package dev.cistern.reader.mysql;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.transaction.Transaction;
import dev.cistern.binlog.event.Query;
import dev.cistern.binlog.sql.Effect;
import dev.cistern.binlog.sql.TableChange;
import dev.cistern.reader.mysql.schema.TableLayouts;
import java.util.function.Predicate;

/** Turns statements that the log holds as text into records, and keeps the known layouts in step with them. */
final class StatementChanges {
    private final Capture capture;
    private final TableLayouts layouts;
    private final Predicate<TableId> captured;
    private final RecordWriter writer = new RecordWriter();

    StatementChanges(Capture capture, TableLayouts layouts, Predicate<TableId> captured) {
        this.capture = capture;
        this.layouts = layouts;
        this.captured = captured;
    }

    void apply(Query query, Effect effect, Transaction into) {
        if (effect instanceof Effect.Dml dml) {
            refuseIfCaptured(dml);
        }
        for (TableChange change : layouts.apply(effect)) {
            TableId former = change.formerName();
            if (captured.test(change.table()) || (former != null && captured.test(former))) {
                into.add(encode(change, query.sql()));
            }
        }
    }

    private void refuseIfCaptured(Effect.Dml dml) {
        if (dml.tables().isEmpty()) {
            throw Refusals.statementFormat("tables that cannot be told");
        }
        dml.tables().stream()
                .map(layouts::canonical)
                .filter(captured)
                .findFirst()
                .ifPresent(table -> {
                    throw Refusals.statementFormat(table.toString());
                });
    }

    private ByteWriter encode(TableChange change, String sql) {
        TableSchema schema = capture.schemaOf(TableDefinition.nameOnly(change.table()));
        if (change.kind() == TableChange.Kind.TRUNCATED) {
            return writer.start(Op.TRUNCATE, schema).encoded();
        }
        writer.start(Op.DDL, schema).field(Field.SQL, sql);
        TableId former = change.formerName();
        if (former != null) {
            writer.field(Field.RENAMED_FROM, former.table());
            if (!former.database().equals(change.table().database())) {
                writer.field(Field.MOVED_FROM, former.database());
            }
        }
        if (change.kind() == TableChange.Kind.DROPPED) {
            writer.field(Field.DROPPED, 1);
        }
        return writer.encoded();
    }
}
