package dev.cistern.reader.mysql.connection;

import dev.cistern.api.CisternException;
import dev.cistern.binlog.connection.MySqlConnections;
import dev.cistern.binlog.connection.MySqlErrors;
import dev.cistern.binlog.connection.MySqlServerInfo;
import dev.cistern.binlog.cursor.Binlog;
import dev.cistern.binlog.cursor.EventSource;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.reader.mysql.position.MySqlPosition;
import dev.cistern.reader.mysql.position.PositionLocator;
import java.time.Instant;
import java.util.List;

/** A live server's binlog as it was at one moment, and the positions at which it can be read. */
public record ServerBinlog(MySqlConnections server, MySqlServerInfo info) implements Binlog {
    private static final String WRONG_SERVER_REMEDY =
            "Point url at the store's own server or a replica of it, or " + BinlogSource.REPOSITION_REMEDY;

    @Override
    public List<String> files() {
        return server.call(MySqlServerInfo::binlogFiles);
    }

    @Override
    public EventSource read(BinlogOffset from) {
        return server.dump(MySqlConnections.NON_BLOCKING_SERVER_ID, from);
    }

    PositionLocator locator() {
        return PositionLocator.forServer(this, info);
    }

    MySqlPosition at(Instant time) {
        String oldest = oldestFile();
        Instant created = Instant.ofEpochSecond(locator().createdSeconds(oldest));
        if (time.isBefore(created) && !oldest.endsWith(".000001")) {
            throw CisternException.fatal(
                    "The server's oldest binlog begins at " + created + ", after " + time,
                    "Choose a later time, or earliest");
        }
        if (time.isAfter(info.serverTime())) {
            throw CisternException.fatal(
                    time + " is still to come on the server's clock", "Check the time's zone, or choose now");
        }
        return locator().at(time);
    }

    MySqlPosition after(GtidPosition processed) {
        if (!info.hasExecuted(processed)) {
            throw CisternException.fatal(
                    info.executedGtids() == null
                            ? "A GTID set was given, but the server's gtid_mode is not ON"
                            : "The server has not executed all of " + processed,
                    "Correct the GTID set or the url");
        }
        if (!retainsAllAfter(processed)) {
            throw CisternException.fatal(
                    "The server has purged transactions that follow " + processed,
                    "Choose a later position, or earliest");
        }
        return locator().after(processed).withGtids(processed);
    }

    /** Returns where to go on after a stored position. Throws if the server cannot supply what follows it. */
    public MySqlPosition resume(MySqlPosition stored) {
        GtidPosition gtids = info.executedGtids() == null ? null : stored.gtids();
        BinlogOffset coordinates = stored.coordinates();
        boolean sameServer = stored.serverIdentity().equals(info.identity());
        boolean hasFile = info.binlogFiles().contains(coordinates.file());
        boolean sameFile = hasFile && locator().createdSeconds(coordinates.file()) == stored.fileCreatedSeconds();
        if (sameServer && !sameFile && (hasFile || coordinates.compareTo(info.binlogEnd()) > 0)) {
            throw CisternException.fatal(
                    "The server's " + coordinates.file()
                            + " is not the file that the store was reading: its binlog was reset or restored",
                    WRONG_SERVER_REMEDY);
        }
        // Without usable GTIDs the position is a file and an offset. Those are valid only on the same server, or when
        // the store has been reading a copy of this server's file from a folder.
        if (gtids == null || (gtids.isEmpty() && !sameServer)) {
            if (sameServer && !hasFile) {
                throw MySqlErrors.binlogPurged("It has no " + coordinates.file());
            }
            if (!sameServer && !(sameFile && stored.serverIdentity().equals(MySqlPosition.FOLDER_IDENTITY))) {
                throw CisternException.fatal(
                        "The server's UUID is " + info.identity() + ", but the store's position " + coordinates
                                + " belongs to " + stored.serverIdentity(),
                        "Without GTIDs a position is valid only on its own server. Point url at the store's own server, or "
                                + BinlogSource.REPOSITION_REMEDY);
            }
            return new MySqlPosition(info.identity(), coordinates, stored.fileCreatedSeconds(), null);
        }
        requireCanResumeAfter(gtids);
        // On another server only the GTIDs apply. The dump skips what they cover, so the oldest file serves as a start.
        return sameServer ? stored : new MySqlPosition(info.identity(), BinlogOffset.startOf(oldestFile()), 0, gtids);
    }

    private void requireCanResumeAfter(GtidPosition processed) {
        if (!info.hasExecuted(processed)) {
            String reason = "The server lacks transactions that the store has read (" + processed + ")";
            throw info.replicating()
                    ? CisternException.retry(reason + ", and is a replica", "Let it catch up; Cistern keeps trying")
                    : CisternException.fatal(
                            reason
                                    + ": it is another server, was reset or restored, or was promoted before it had them",
                            WRONG_SERVER_REMEDY);
        }
        if (!retainsAllAfter(processed)) {
            throw MySqlErrors.binlogPurged("It has purged transactions that follow " + processed);
        }
    }

    /** MariaDB has no {@code gtid_purged}; the GTID list at the start of its oldest file takes that role. */
    private boolean retainsAllAfter(GtidPosition processed) {
        return processed.containsAll(
                info.version().mariaDb() ? locator().gtidsBefore(oldestFile()) : info.purgedGtids());
    }

    private String oldestFile() {
        return info.binlogFiles().get(0);
    }
}
