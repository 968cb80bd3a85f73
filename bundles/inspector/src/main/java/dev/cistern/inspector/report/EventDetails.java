package dev.cistern.inspector.report;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.Op;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventGroup;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.gtid.GtidEvent;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.binlog.table.TableMap;
import dev.cistern.inspector.output.TextFormats;
import dev.cistern.inspector.scan.MappedTable;
import dev.cistern.inspector.scan.ScannedEvent;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What an event is called, and what it says beyond its header. */
final class EventDetails {
    private static final int EXCERPT_LENGTH = 160;

    private EventDetails() {}

    static String type(Event event) {
        Op op = event.type().rowOp();
        String name = op != null
                ? op.name()
                : event.type().holdsStatement() ? "QUERY" : event.type().name();
        return switch (event.type()) {
            case ANONYMOUS_GTID, TAGGED_GTID, MARIADB_GTID -> "Gtid";
            case XA_PREPARE -> "XA prepare";
            default ->
                name.charAt(0) + name.substring(1).toLowerCase(Locale.ROOT).replace('_', ' ');
        };
    }

    /** By their names in JSON. A statement is cut short unless it is wanted whole. */
    static Map<String, Object> of(ScannedEvent step, boolean whole) {
        Event event = step.event();
        MappedTable table = step.table();
        BinlogCursor.Statement statement = step.cursor().statement();
        Map<String, Object> facts = new LinkedHashMap<>();
        if (table != null) {
            facts.put("db", table.id().database());
            facts.put("table", table.id().table());
            facts.put("tableId", TableMap.tableNumber(event));
            if (event.type().rowOp() != null) {
                facts.put("rows", step.rows());
            }
        } else if (statement != null) {
            facts.put("db", statement.query().database());
            facts.put("execSeconds", statement.query().seconds());
            facts.put(
                    "sql",
                    whole
                            ? statement.query().sql()
                            : TextFormats.excerpt(statement.query().sql(), EXCERPT_LENGTH));
        } else {
            String detail = detail(event, step.cursor().group());
            if (!detail.isEmpty()) {
                facts.put("detail", whole ? detail : TextFormats.excerpt(detail, EXCERPT_LENGTH));
            }
        }
        return facts;
    }

    /** The same facts for people. */
    static String describe(Map<String, Object> facts) {
        if (facts.containsKey("table")) {
            return facts.get("db") + "." + facts.get("table") + "  table_id=" + facts.get("tableId")
                    + (facts.containsKey("rows") ? "  rows=" + facts.get("rows") : "");
        }
        return facts.containsKey("sql")
                ? "db=" + facts.get("db") + "  exec_time=" + facts.get("execSeconds") + "s  " + facts.get("sql")
                : facts.getOrDefault("detail", "").toString();
    }

    private static String detail(Event event, @Nullable EventGroup group) {
        GtidEvent opening = GtidEvent.of(event);
        if (opening != null) {
            return opening.gtid() == null ? "anonymous" : opening.gtid().toString();
        }
        return switch (event.type()) {
            case FORMAT_DESCRIPTION ->
                event.format().serverVersion()
                        + (event.format().checksummed() ? ", CRC32" : ", no checksums")
                        + (event.opensFileInUse() ? ", not closed" : "");
            case PREVIOUS_GTIDS, GTID_LIST -> Objects.toString(GtidPosition.beforeFile(event), "");
            case ROTATE -> "to " + BinlogOffset.ofRotate(event);
            case XID -> Long.toUnsignedString(event.body().littleEndian(8));
            case XA_PREPARE ->
                group == null || group.xid() == null ? "one phase" : group.xid().toString();
            case ROWS_QUERY -> textAfter(1, event);
            case ANNOTATE_ROWS -> textAfter(0, event);
            case BINLOG_CHECKPOINT -> textAfter(4, event);
            case INCIDENT -> textAfter(3, event);
            case INTVAR -> {
                ByteReader body = event.body();
                yield (body.u8() == 1 ? "LAST_INSERT_ID=" : "INSERT_ID=") + Long.toUnsignedString(body.littleEndian(8));
            }
            case USER_VAR -> {
                ByteReader body = event.body();
                yield "@" + body.utf8((int) body.littleEndian(4));
            }
            case UNKNOWN -> "type " + event.code() + (event.isIgnorable() ? ", ignorable" : "");
            default -> "";
        };
    }

    private static String textAfter(int skipped, Event event) {
        ByteReader body = event.body();
        body.skip(skipped);
        return body.utf8(body.remaining());
    }
}
