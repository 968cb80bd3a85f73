package dev.cistern.reader.mysql;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;
import dev.cistern.binlog.event.Gtid;
import dev.cistern.binlog.event.GtidSet;
import dev.cistern.binlog.event.LogPoint;
import dev.cistern.reader.mysql.server.ServerFacts;
import org.jspecify.annotations.Nullable;

/**
 * A place between two transactions.
 *
 * @param serverUuid the server whose files {@code point} refers to
 * @param fileCreated the time in that file's first event, which exposes a new file of the same name; 0 if not known
 * @param gtids all that was executed up to here; null where transactions have none
 */
record MySqlPosition(
        String serverUuid,
        LogPoint point,
        long fileCreated,
        @Nullable GtidSet gtids) implements Position {
    private static final String SOURCE_KIND = "mysql";
    private static final int FORMAT_VERSION = 1;
    static final String START_ANEW = "Point url at the store's own server, or purge the store and create it again";

    static MySqlPosition on(ServerFacts server, LogPoint point, @Nullable GtidSet gtids) {
        return new MySqlPosition(server.uuid(), point, 0, gtids);
    }

    static MySqlPosition decode(Position stored) {
        ByteReader in = new ByteReader(stored.encode());
        if (!in.take(header().toByteArray())) {
            throw CisternException.fatal(
                    "The store's position was not written by this release's MySQL reader", START_ANEW);
        }

        return new MySqlPosition(
                in.string(),
                new LogPoint(in.string(), in.varLong()),
                in.varLong(),
                in.hasRemaining() ? GtidSet.parse(in.string()) : null);
    }

    @Override
    public byte[] encode() {
        ByteWriter out = header().putString(serverUuid)
                .putString(point.file())
                .putVarLong(point.offset())
                .putVarLong(fileCreated);
        return (gtids == null ? out : out.putString(gtids.toString())).toByteArray();
    }

    @Override
    public String text() {
        return gtids == null || gtids.isEmpty() ? point.toString() : gtids.toString();
    }

    /** This position as it applies to the server that now answers, if that server has the same history. */
    MySqlPosition resumedOn(ServerFacts server) {
        GtidSet executed = server.executed();
        boolean sameServer = server.uuid().equals(serverUuid);
        if (gtids == null || executed == null || (gtids.isEmpty() && !sameServer)) {
            if (!sameServer) {
                throw CisternException.fatal(
                        "The server's UUID is " + server.uuid() + ", but the store's position " + point + " belongs to "
                                + serverUuid,
                        START_ANEW);
            }
            return new MySqlPosition(serverUuid, point, fileCreated, null);
        }
        if (!executed.containsAll(gtids)) {
            throw CisternException.fatal(
                    "The server lacks transactions that the store has read (" + gtids
                            + "): it is another server, was reset or restored, or is a replica that lags",
                    START_ANEW);
        }
        return sameServer ? this : on(server, server.earliest(), gtids);
    }

    MySqlPosition at(LogPoint later) {
        return new MySqlPosition(serverUuid, later, later.file().equals(point.file()) ? fileCreated : 0, gtids);
    }

    MySqlPosition inFileCreated(long epochSecond) {
        return new MySqlPosition(serverUuid, point, epochSecond, gtids);
    }

    /** The position at the end of a transaction. */
    MySqlPosition after(Gtid transaction, LogPoint end) {
        String source = transaction.source();
        // Once a transaction is anonymous, no GTID set can say where the store is.
        GtidSet executed = gtids == null || source == null ? null : gtids.plus(source, transaction.number());
        return new MySqlPosition(serverUuid, end, fileCreated, executed);
    }

    private static ByteWriter header() {
        return new ByteWriter().put(FORMAT_VERSION).putString(SOURCE_KIND);
    }
}
