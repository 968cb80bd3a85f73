package dev.cistern.binlog.connection;

import com.github.shyiko.mysql.binlog.GtidSet;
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

/**
 * The events of one binlog dump from a server, with the position of each in the server's files. One thread reads a
 * stream.
 */
public final class DumpStream implements EventSource {
    private static final long MAX_DUMP_OFFSET = 0xFFFF_FFFFL;

    private final ReplicaConnection connection;
    private final EventParser parser = EventParser.forDump();

    /** Events before this position are skipped, except the format description. */
    private final BinlogOffset startPosition;

    private BinlogOffset eventStart;
    private BinlogOffset position;
    private @Nullable Event lastEvent;
    private @Nullable BinlogOffset stopPosition;
    private boolean formatSeen;

    private DumpStream(ReplicaConnection connection, Command dump, BinlogOffset startPosition) {
        this.connection = connection;
        this.startPosition = startPosition;
        eventStart = startPosition;
        position = startPosition;
        connection.send(dump);
    }

    static DumpStream from(ReplicaConnection connection, long serverId, BinlogOffset from) {
        // The dump command has a 32-bit offset. A position beyond 4 GB is reached by reading its file from the start.
        long offset = from.offset() > MAX_DUMP_OFFSET ? BinlogOffset.FILE_START : from.offset();
        return new DumpStream(connection, new DumpBinaryLogCommand(serverId, from.file(), offset), from);
    }

    static DumpStream after(ReplicaConnection connection, long serverId, GtidPosition processedGtids, boolean mariaDb) {
        BinlogOffset unknown = new BinlogOffset("", 0);
        if (mariaDb) {
            connection.execute("SET @slave_connect_state = '" + processedGtids + "'");
            return new DumpStream(connection, new DumpBinaryLogCommand(serverId, "", BinlogOffset.FILE_START), unknown);
        }
        GtidSet gtids = new GtidSet(processedGtids.toString());
        Command dump = new DumpBinaryLogGtidCommand(serverId, "", BinlogOffset.FILE_START, gtids);
        return new DumpStream(connection, dump, unknown);
    }

    @Override
    public @Nullable Event poll() {
        do {
            if (lastEvent != null) {
                lastEvent.finish();
            }
            eventStart = position;
            lastEvent = formatSeen && stopPosition != null && position.compareTo(stopPosition) >= 0
                    ? null
                    : connection.nextEvent(parser);
        } while (lastEvent != null && !advancePast(lastEvent));
        formatSeen |= lastEvent != null && lastEvent.type() == EventType.FORMAT_DESCRIPTION;
        return lastEvent;
    }

    @Override
    public BinlogOffset eventStart() {
        return eventStart;
    }

    @Override
    public BinlogOffset position() {
        return isBeforeStart(position) ? startPosition : position;
    }

    /**
     * Closes the connection and returns the error for a blocking dump that the server ended instead of waiting for
     * events.
     */
    public CisternException unexpectedEndError() {
        return connection.closeAndTranslate(new EOFException("the server ended the binlog stream"));
    }

    @Override
    public void close() {
        connection.close();
    }

    /**
     * Makes the stream end at the given position, or at a heartbeat that shows the server to have reached it.
     */
    DumpStream stopAt(BinlogOffset limit) {
        stopPosition = limit;
        return this;
    }

    /** Updates the positions, and returns whether the event should be passed to the caller. */
    private boolean advancePast(Event event) {
        switch (event.type()) {
            case ROTATE -> position = BinlogOffset.ofRotate(event);
            case HEARTBEAT, HEARTBEAT_V2 -> {
                // A heartbeat is in no file, so the position stays. OceanBase's service sends one after each batch, so
                // it
                // ends the stream only if it names the stop position, up to which a dump by GTIDs may have skipped all
                // events.
                if (stopPosition != null
                        && new BinlogOffset(position.file(), event.nextPosition()).compareTo(stopPosition) >= 0) {
                    stopPosition = position;
                }
            }
            default -> {
                position = position.after(event);
                eventStart = event.nextPosition() == 0
                        ? position
                        : new BinlogOffset(position.file(), position.offset() - event.size());
                return event.type() == EventType.FORMAT_DESCRIPTION || !isBeforeStart(eventStart);
            }
        }
        return true;
    }

    private boolean isBeforeStart(BinlogOffset candidate) {
        return candidate.offset() < startPosition.offset() && candidate.file().equals(startPosition.file());
    }
}
