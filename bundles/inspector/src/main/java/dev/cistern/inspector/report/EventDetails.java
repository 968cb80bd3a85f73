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

/** Gives an event's display name, and the details in its body. */
final class EventDetails {
    private static final int EXCERPT_LENGTH = 160;

    private EventDetails() {}

    static String type(Event event) {
        Op op = event.type().rowOp();
        String name = op != null
                ? op.name()
                : event.type().hasStatement() ? "QUERY" : event.type().name();
        return switch (event.type()) {
            case ANONYMOUS_GTID, TAGGED_GTID, MARIADB_GTID -> "Gtid";
            case XA_PREPARE -> "XA prepare";
            default ->
                name.charAt(0) + name.substring(1).toLowerCase(Locale.ROOT).replace('_', ' ');
        };
    }

    /** Returns an event's details by their JSON field names. SQL is shortened unless {@code fullText} is set. */
    static Map<String, Object> of(ScannedEvent scanned, boolean fullText) {
        Event event = scanned.event();
        MappedTable table = scanned.table();
        BinlogCursor.Statement statement = scanned.cursor().statement();
        Map<String, Object> details = new LinkedHashMap<>();
        if (table != null) {
            details.put("db", table.id().database());
            details.put("table", table.id().table());
            details.put("tableId", TableMap.tableNumber(event));
            if (event.type().rowOp() != null) {
                details.put("rows", scanned.rows());
            }
        } else if (statement != null) {
            details.put("db", statement.query().database());
            details.put("execSeconds", statement.query().executionSeconds());
            String sql = statement.query().sql();
            details.put("sql", fullText ? sql : TextFormats.excerpt(sql, EXCERPT_LENGTH));
        } else {
            String detail = detail(event, scanned.cursor().group());
            if (!detail.isEmpty()) {
                details.put("detail", fullText ? detail : TextFormats.excerpt(detail, EXCERPT_LENGTH));
            }
        }
        return details;
    }

    /** Formats the result of {@link #of} for the text report. */
    static String describe(Map<String, Object> details) {
        if (details.containsKey("table")) {
            return details.get("db") + "." + details.get("table") + "  table_id=" + details.get("tableId")
                    + (details.containsKey("rows") ? "  rows=" + details.get("rows") : "");
        }
        return details.containsKey("sql")
                ? "db=" + details.get("db") + "  exec_time=" + details.get("execSeconds") + "s  " + details.get("sql")
                : details.getOrDefault("detail", "").toString();
    }

    private static String detail(Event event, @Nullable EventGroup group) {
        GtidEvent gtidEvent = GtidEvent.of(event);
        if (gtidEvent != null) {
            return gtidEvent.gtid() == null ? "anonymous" : gtidEvent.gtid().toString();
        }
        return switch (event.type()) {
            case FORMAT_DESCRIPTION ->
                event.format().serverVersion()
                        + (event.format().checksummed() ? ", CRC32" : ", no checksums")
                        + (event.isFileInUse() ? ", not closed" : "");
            case PREVIOUS_GTIDS, GTID_LIST -> Objects.toString(GtidPosition.previousGtidsOf(event), "");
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
            case UNKNOWN -> "type " + event.typeCode() + (event.isIgnorable() ? ", ignorable" : "");
            default -> "";
        };
    }

    private static String textAfter(int skipped, Event event) {
        ByteReader body = event.body();
        body.skip(skipped);
        return body.utf8(body.remaining());
    }
}
