package dev.cistern.reader.mysql.server;

import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogGtidCommand;
import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventParser;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.event.GtidSet;
import dev.cistern.binlog.event.LogPoint;
import org.jspecify.annotations.Nullable;

/** The checked events of one dump, and where each lies in the server's files. */
public final class BinlogStream implements AutoCloseable {
    private static final long MAX_DUMP_OFFSET = 0xFFFF_FFFFL;

    private final ReplicaConnection connection;
    /** The server gives its opening event a checksum because the connection announced CRC32. */
    private final EventParser parser = new EventParser(true);
    /** Events before this are left out. */
    private final LogPoint wanted;

    private LogPoint eventStart;
    private LogPoint point;

    private BinlogStream(ReplicaConnection connection, Command dump, LogPoint wanted) {
        this.connection = connection;
        this.wanted = wanted;
        eventStart = wanted;
        point = wanted;
        connection.send(dump);
    }

    static BinlogStream from(ReplicaConnection connection, long serverId, LogPoint from) {
        // The command holds 32 bits, so a point beyond them is reached by reading its file from the start.
        long offset = from.offset() > MAX_DUMP_OFFSET ? LogPoint.FILE_START : from.offset();
        return new BinlogStream(connection, new DumpBinaryLogCommand(serverId, from.file(), offset), from);
    }

    static BinlogStream after(ReplicaConnection connection, long serverId, GtidSet processed) {
        Command dump = new DumpBinaryLogGtidCommand(
                serverId, "", LogPoint.FILE_START, new com.github.shyiko.mysql.binlog.GtidSet(processed.toString()));
        return new BinlogStream(connection, dump, new LogPoint("", 0));
    }

    /** The next event, valid until the next call. The end of the stream is a failure. */
    public Event next() {
        Event event = poll();
        if (event == null) {
            throw connection.ended();
        }
        return event;
    }

    /** The next event, valid until the next call; null at the end of the stream. */
    public @Nullable Event poll() {
        while (true) {
            ByteReader bytes;
            Event event;
            try {
                bytes = connection.nextEvent();
                if (bytes == null) {
                    return null;
                }
                event = parser.parse(bytes.array(), bytes.position(), bytes.remaining());
            } catch (CisternException e) {
                throw point.file().isEmpty() || e.kind() == CisternException.Kind.TRANSIENT ? e : e.at("At " + point);
            }
            if (track(event)) {
                return event;
            }
        }
    }

    /** Where the last event starts. */
    public LogPoint eventStart() {
        return eventStart;
    }

    /** Where the last event ends. */
    public LogPoint point() {
        return isBeforeWanted() ? wanted : point;
    }

    @Override
    public void close() {
        connection.close();
    }

    private boolean track(Event event) {
        switch (event.type()) {
            case ROTATE -> point = LogPoint.ofRotate(event);
            case HEARTBEAT, HEARTBEAT_V2 -> {
                // Made up for the connection: it has no place in a file.
            }
            default -> {
                point = point.after(event);
                eventStart =
                        event.nextPosition() == 0 ? point : new LogPoint(point.file(), point.offset() - event.size());
                return event.type() == EventType.FORMAT_DESCRIPTION
                        || !(eventStart.offset() < wanted.offset()
                                && point.file().equals(wanted.file()));
            }
        }
        return true;
    }

    private boolean isBeforeWanted() {
        return point.offset() < wanted.offset() && point.file().equals(wanted.file());
    }
}
