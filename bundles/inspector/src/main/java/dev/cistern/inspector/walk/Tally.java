package dev.cistern.inspector.walk;

import dev.cistern.api.model.TableId;
import dev.cistern.binlog.event.LogPoint;
import dev.cistern.binlog.log.Cursor;
import dev.cistern.binlog.log.Group;
import dev.cistern.binlog.sql.Effect;
import dev.cistern.inspector.output.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The figures of one transaction, as far as it lies in the range. */
public final class Tally {
    private static final int MAX_TABLES = 4;
    private static final int EXCERPT_LENGTH = 80;

    private final Group group;
    private final List<TableId> tables = new ArrayList<>(2);
    private LogPoint end;
    private Group.@Nullable Ending ending;
    private long bytes;
    private long rows;
    private long firstSecond = Long.MAX_VALUE;
    private long timeMicros;
    private String statement = "";
    private boolean wanted;

    Tally(Group group) {
        this.group = group;
        end = group.start();
    }

    void add(Step step) {
        Cursor cursor = step.cursor();
        Table table = step.table();
        Cursor.Statement said = cursor.statement();
        end = cursor.end();
        ending = group.ending();
        timeMicros = group.timeMicros();
        bytes += cursor.isPacked() ? 0 : step.event().size();
        rows += step.rows();
        firstSecond = Math.min(firstSecond, step.event().epochSecond());
        wanted |= step.wanted();
        if (table != null && step.wanted() && tables.size() <= MAX_TABLES && !tables.contains(table.id())) {
            tables.add(table.id());
        }
        if (said != null
                && step.wanted()
                && statement.isEmpty()
                && (!group.isExplicit()
                        || said.effect() instanceof Effect.Dml
                        || said.effect() instanceof Effect.Ddl)) {
            statement = Text.excerpt(said.query().sql(), EXCERPT_LENGTH);
        }
    }

    public Group group() {
        return group;
    }

    /** The next position of its last event. */
    public LogPoint end() {
        return end;
    }

    /** Null if the range does not hold its end. */
    public Group.@Nullable Ending ending() {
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
