package dev.cistern.reader.mysql.schema;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.event.LogPoint;
import dev.cistern.binlog.event.Query;
import dev.cistern.binlog.sql.Effect;
import dev.cistern.binlog.sql.Statements;
import dev.cistern.reader.mysql.server.BinlogStream;
import dev.cistern.reader.mysql.server.Server;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads ahead in the binlog to learn whether the catalogue still describes a table as it was at an earlier point. Ask
 * after reading the catalogue: DDL is logged before it shows there. Each part of the log is read ahead at most once.
 */
final class LaterDdl {
    private final Server server;
    private final UnaryOperator<TableId> canonical;
    /** Where each table was last redefined. A name without a table stands for its whole database. */
    private final Map<TableId, LogPoint> latest = new HashMap<>();

    private @Nullable LogPoint scannedTo;

    LaterDdl(Server server, UnaryOperator<TableId> canonical) {
        this.server = server;
        this.canonical = canonical;
    }

    /** Learns what the log holds from a point to its present end. */
    void scanFrom(LogPoint point) {
        LogPoint from = scannedTo == null || scannedTo.compareTo(point) < 0 ? point : scannedTo;
        try (BinlogStream stream = server.scan(from)) {
            for (Event event = stream.poll(); event != null; event = stream.poll()) {
                if (event.type() == EventType.QUERY) {
                    note(Statements.effectOf(Query.of(event)), stream.eventStart());
                }
            }
            scannedTo = stream.point();
        } catch (CisternException e) {
            throw e.at("Reading ahead for DDL");
        }
    }

    /** Where the table was redefined at or after a point that was scanned from. */
    Optional<LogPoint> redefinition(TableId table, LogPoint since) {
        return Stream.of(table, TableId.of(table.database(), ""))
                .flatMap(name -> Stream.ofNullable(latest.get(canonical.apply(name))))
                .filter(point -> point.compareTo(since) >= 0)
                .findFirst();
    }

    private void note(Effect effect, LogPoint point) {
        if (effect instanceof Effect.DropDatabase drop) {
            latest.put(canonical.apply(TableId.of(drop.name(), "")), point);
        } else if (effect instanceof Effect.Ddl ddl) {
            ddl.changes().stream()
                    .flatMap(change -> change.redefinedNames().stream())
                    .forEach(table -> latest.put(canonical.apply(table), point));
        }
    }
}
