package dev.cistern.inspector.scan;

import dev.cistern.api.model.TableId;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventGroup;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.inspector.output.TextFormats;
import dev.cistern.mysql.sql.StatementEffect;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The figures of one transaction, as far as it lies in the range. */
public final class TransactionStats {
    private static final int MAX_TABLES = 4;
    private static final int EXCERPT_LENGTH = 80;

    private final EventGroup group;
    private final List<TableId> tables = new ArrayList<>(2);
    private BinlogOffset end;
    private EventGroup.@Nullable Ending ending;
    private long bytes;
    private long rows;
    private long firstSecond = Long.MAX_VALUE;
    private long timeMicros;
    private String statement = "";
    private boolean wanted;

    TransactionStats(EventGroup group) {
        this.group = group;
        end = group.start();
    }

    void add(ScannedEvent scanned) {
        BinlogCursor cursor = scanned.cursor();
        MappedTable table = scanned.table();
        BinlogCursor.Statement logged = cursor.statement();
        end = cursor.end();
        ending = group.ending();
        timeMicros = group.timeMicros();
        bytes += cursor.isPacked() ? 0 : scanned.event().size();
        rows += scanned.rows();
        firstSecond = Math.min(firstSecond, scanned.event().epochSecond());
        wanted |= scanned.wanted();
        if (table != null && scanned.wanted() && tables.size() <= MAX_TABLES && !tables.contains(table.id())) {
            tables.add(table.id());
        }
        if (logged != null
                && scanned.wanted()
                && statement.isEmpty()
                && (!group.isExplicit()
                        || logged.effect() instanceof StatementEffect.Dml
                        || logged.effect() instanceof StatementEffect.Ddl)) {
            statement = TextFormats.excerpt(logged.query().sql(), EXCERPT_LENGTH);
        }
    }

    public EventGroup group() {
        return group;
    }

    /** The next position of its last event. */
    public BinlogOffset end() {
        return end;
    }

    /** Null if the range does not hold its end. */
    public EventGroup.@Nullable Ending ending() {
        return ending;
    }

    /** In the files, so after compression. */
    public long bytes() {
        return bytes;
    }

    /** As logged for the wanted tables. */
    public long rows() {
        return rows;
    }

    public long timeMicros() {
        return timeMicros;
    }

    /** From the start of its first change to its commit. The log has the former only in whole seconds. */
    public long seconds() {
        return Math.max(0, timeMicros / 1_000_000 - firstSecond);
    }

    /** Whether it concerns a wanted table. */
    public boolean isWanted() {
        return wanted;
    }

    /** Its first tables, or else the start of its first statement. */
    public String subject() {
        return tables.isEmpty()
                ? statement
                : tables.stream()
                        .limit(MAX_TABLES)
                        .map(TableId::toString)
                        .collect(Collectors.joining(", ", "", tables.size() > MAX_TABLES ? ", ..." : ""));
    }
}
