package dev.cistern.inspector.scan;

import dev.cistern.api.model.TableId;
import dev.cistern.binlog.cursor.BinlogCursor;
import dev.cistern.binlog.cursor.EventGroup;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.inspector.output.TextFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The statistics of one transaction, counting only its events in the requested range. */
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
        end = cursor.eventEnd();
        ending = group.ending();
        timeMicros = group.commitMicros();
        bytes += cursor.isInCompressedTransaction() ? 0 : scanned.event().size();
        rows += scanned.rows();
        firstSecond = Math.min(firstSecond, scanned.event().epochSecond());
        wanted |= scanned.wanted();
        if (table != null && scanned.wanted() && tables.size() <= MAX_TABLES && !tables.contains(table.id())) {
            tables.add(table.id());
        }
        if (logged != null
                && scanned.wanted()
                && statement.isEmpty()
                && (!group.isExplicit() || scanned.isDmlOrDdl())) {
            statement = TextFormats.excerpt(logged.query().sql(), EXCERPT_LENGTH);
        }
    }

    public EventGroup group() {
        return group;
    }

    /** The position after the transaction's last event. */
    public BinlogOffset end() {
        return end;
    }

    /** How the transaction ends; null if its end is not in the range. */
    public EventGroup.@Nullable Ending ending() {
        return ending;
    }

    /** The transaction's size in the files, after any compression. */
    public long bytes() {
        return bytes;
    }

    /** The number of rows logged for the included tables. */
    public long rows() {
        return rows;
    }

    public long timeMicros() {
        return timeMicros;
    }

    /** The time from the first change to the commit. The binlog gives the first change's time only in whole seconds. */
    public long seconds() {
        return Math.max(0, timeMicros / 1_000_000 - firstSecond);
    }

    /** Whether the transaction affects a table that the filter includes. */
    public boolean isWanted() {
        return wanted;
    }

    /** The transaction's first few tables or, if it has none, the start of its first statement. */
    public String subject() {
        return tables.isEmpty()
                ? statement
                : tables.stream()
                        .limit(MAX_TABLES)
                        .map(TableId::toString)
                        .collect(Collectors.joining(", ", "", tables.size() > MAX_TABLES ? ", ..." : ""));
    }
}
