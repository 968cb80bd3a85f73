package dev.cistern.support.capture;

import dev.cistern.api.model.ChangeSink;
import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.ColumnLineage;
import dev.cistern.common.records.Gap;
import dev.cistern.support.sql.SqlTokens;
import dev.cistern.support.sql.TableStatement;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes the records that concern a table and hold no row. Each is left out if its table is not captured. */
public final class TableEventWriter {
    private final Capture capture;
    private final RecordWriter writer = new RecordWriter();

    public TableEventWriter(Capture capture) {
        this.capture = capture;
    }

    /** DDL after which a table is as given. If its name differs from {@code former}, it was renamed. */
    public void ddl(TableId former, TableDefinition table, String sql, ChangeSink records) {
        ColumnLineage lineage = capture.lineage();
        if (!former.equals(table.id())) {
            lineage.inherited(former, table.id());
            lineage.dropped(former);
        }
        lineage.altered(table.id(), columnChanges(sql));
        if (capture.includes(former) || capture.includes(table.id())) {
            writer.start(Op.DDL, capture.schemaOf(table)).field(Field.SQL, sql);
            if (!former.equals(table.id())) {
                writer.field(Field.RENAMED_FROM, former.table());
            }
            if (!former.namespace().equals(table.id().namespace())) {
                writer.field(Field.MOVED_FROM, former.namespace());
            }
            records.accept(writer.encoded());
        }
    }

    public void dropped(TableId table, String sql, ChangeSink records) {
        capture.lineage().dropped(table);
        if (capture.includes(table)) {
            records.accept(start(Op.DDL, table)
                    .field(Field.SQL, sql)
                    .field(Field.DROPPED, 1)
                    .encoded());
        }
    }

    public void truncated(TableId table, ChangeSink records) {
        if (capture.includes(table)) {
            records.accept(start(Op.TRUNCATE, table).encoded());
        }
    }

    public void gap(TableId table, String reason, ChangeSink records) {
        if (capture.includes(table)) {
            new Gap(capture.schemaOf(TableDefinition.nameOnly(table)), reason).writeTo(records, writer);
        }
    }

    /** A gap that may concern any table. */
    public void gap(String reason, ChangeSink records) {
        new Gap(null, reason).writeTo(records, writer);
    }

    /** The first few of some names, for a message. */
    public static String some(Collection<?> names) {
        int shown = 10;
        return names.stream().map(Object::toString).sorted().limit(shown).collect(Collectors.joining(", "))
                + (names.size() > shown ? " and " + (names.size() - shown) + " more" : "");
    }

    /** Other renames and drops are not reported, so the core errs on the side of hiding. */
    private static ColumnChanges columnChanges(String sql) {
        SqlTokens tokens = new SqlTokens(sql);
        if (TableStatement.read(tokens).isPresent() && tokens.takePhrase("RENAME", "COLUMN")) {
            String former = tokens.next();
            return new ColumnChanges(tokens.take("TO") ? Map.of(former, tokens.next()) : Map.of(), List.of());
        }
        return new ColumnChanges(Map.of(), tokens.takePhrase("DROP", "COLUMN") ? List.of(tokens.next()) : List.of());
    }

    private RecordWriter start(Op op, TableId table) {
        return writer.start(op, capture.schemaOf(TableDefinition.nameOnly(table)));
    }
}
