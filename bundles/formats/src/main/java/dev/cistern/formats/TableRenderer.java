package dev.cistern.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.common.json.JsonStrings;

/** Renders the members of a native record that depend on its schema. */
final class TableRenderer {
    private static final byte[] KEY = member("key");
    private static final byte[] OLD_KEY = member("oldKey");
    private static final byte[] BEFORE = member("before");
    private static final byte[] AFTER = member("after");

    private final JsonColumns.ValueWriter values;
    private final JsonColumns all;
    private final JsonColumns key;
    private final byte[] tableMembers;

    TableRenderer(TableDefinition table) {
        values = JsonValues.iso().writerFor(table);
        all = JsonColumns.all(table);
        key = JsonColumns.key(table);
        ByteWriter out =
                JsonStrings.put(new ByteWriter().put(member("db")), table.id().database());
        String schema = table.id().schema();
        if (schema != null) {
            JsonStrings.put(out.put(member("schema")), schema);
        }
        tableMembers =
                JsonStrings.put(out.put(member("table")), table.id().table()).toByteArray();
    }

    void render(LogRecord record, ByteWriter out) {
        out.put(tableMembers);
        Op op = record.op();
        Row before = record.before();
        Row after = record.after();
        if (hasKey(op)) {
            putKey(record, out.put(KEY));
            if (op == Op.UPDATE && key.changed(before, after)) {
                key.putPresent(before, values, out.put(OLD_KEY));
            }
        }
        if (op.hasBefore()) {
            all.putPresent(before, values, out.put(BEFORE));
        }
        if (op.hasAfter()) {
            all.putPresent(after, values, out.put(AFTER));
        }
        if (before.isQualified() || after.isQualified()) {
            all.qualifiers(record, "")
                    .forEach((list, names) -> out.put(member(list)).putUtf8(names));
        }
    }

    boolean hasKey(Op op) {
        return !key.isEmpty() && (op.hasBefore() || op.hasAfter());
    }

    ByteWriter putKey(LogRecord record, ByteWriter out) {
        return key.putPresent(record.op().hasAfter() ? record.after() : record.before(), values, out);
    }

    private static byte[] member(String name) {
        return (",\"" + name + "\":").getBytes(UTF_8);
    }
}
