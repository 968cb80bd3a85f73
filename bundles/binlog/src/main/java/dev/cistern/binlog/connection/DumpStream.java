package dev.cistern.binlog.connection;

import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogGtidCommand;
import dev.cistern.api.CisternException;
import dev.cistern.binlog.cursor.EventSource;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventParser;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.gtid.GtidPosition;
import java.io.EOFException;
import org.jspecify.annotations.Nullable;

/** The checked events of one dump, and where each lies in the server's files. */
public final class DumpStream implements EventSource {
    private static final long MAX_DUMP_OFFSET = 0xFFFF_FFFFL;

    private final ReplicaConnection connection;
    private final EventParser parser = EventParser.forDump();

    /** Events before this are left out. */
    private final BinlogOffset wanted;

    private BinlogOffset eventStart;
    private BinlogOffset point;
    private @Nullable Event last;
    private @Nullable BinlogOffset end;
    private boolean described;

    private DumpStream(ReplicaConnection connection, Command dump, BinlogOffset wanted) {
        this.connection = connection;
        this.wanted = wanted;
        eventStart = wanted;
        point = wanted;
        connection.send(dump);
    }

    static DumpStream from(ReplicaConnection connection, long serverId, BinlogOffset from) {
        // The command holds 32 bits, so a point beyond them is reached by reading its file from the start.
        long offset = from.offset() > MAX_DUMP_OFFSET ? BinlogOffset.FILE_START : from.offset();
        return new DumpStream(connection, new DumpBinaryLogCommand(serverId, from.file(), offset), from);
    }

    static DumpStream after(ReplicaConnection connection, long serverId, GtidPosition processed, boolean mariaDb) {
        BinlogOffset unknown = new BinlogOffset("", 0);
        if (mariaDb) {
            connection.execute("SET @slave_connect_state = '" + processed + "'");
            return new DumpStream(connection, new DumpBinaryLogCommand(serverId, "", BinlogOffset.FILE_START), unknown);
        }
        Command dump = new DumpBinaryLogGtidCommand(
                serverId,
                "",
                BinlogOffset.FILE_START,
                new com.github.shyiko.mysql.binlog.GtidSet(processed.toString()));
        return new DumpStream(connection, dump, unknown);
    }

    @Override
    public @Nullable Event poll() {
        do {
            if (last != null) {
                last.finish();
            }
            eventStart = point;
            last = described && end != null && point.compareTo(end) >= 0 ? null : connection.nextEvent(parser);
        } while (last != null && !track(last));
        described |= last != null && last.type() == EventType.FORMAT_DESCRIPTION;
        return last;
    }

    @Override
    public BinlogOffset eventStart() {
        return eventStart;
    }

    @Override
    public BinlogOffset point() {
        return isBeforeWanted(point) ? wanted : point;
    }

    /** The failure for a dump that should have waited at the log's end. */
    public CisternException ended() {
        return connection.failure(new EOFException("the server ended the binlog stream"));
    }

    @Override
    public void close() {
        connection.close();
    }

    /** Makes it end at a point, or earlier if the server has nothing to send. */
    DumpStream endingAt(BinlogOffset newEnd) {
        end = newEnd;
        return this;
    }

    private boolean track(Event event) {
        switch (event.type()) {
            case ROTATE -> point = BinlogOffset.ofRotate(event);
            case HEARTBEAT, HEARTBEAT_V2 -> {
                // Made up for the connection: it has no place in a file. It does say that no more has been logged.
                end = end == null ? null : point;
            }
            default -> {
                point = point.after(event);
                eventStart = event.nextPosition() == 0
                        ? point
                        : new BinlogOffset(point.file(), point.offset() - event.size());
                return event.type() == EventType.FORMAT_DESCRIPTION || !isBeforeWanted(eventStart);
            }
        }
        return true;
    }

    private boolean isBeforeWanted(BinlogOffset place) {
        return place.offset() < wanted.offset() && place.file().equals(wanted.file());
    }
}
