package dev.cistern.reader.db2.position;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;
import dev.cistern.reader.db2.connection.Db2ServerInfo;
import dev.cistern.reader.db2.connection.ReadLogApi;
import dev.cistern.reader.db2.log.Lri;
import dev.cistern.support.capture.Messages;
import dev.cistern.support.capture.PositionFormat;

/**
 * A store's position in Db2's log. After a restart the reader reads from {@code restart} on, and discards the
 * transactions that commit before {@code firstUnread}.
 *
 * @param identity the database that the LRIs belong to
 * @param restart an LRI that Db2 returned, no later than the first log record of the oldest open transaction
 * @param firstUnread commits below this LRI are already stored, or precede the store's start
 */
public record Db2Position(String identity, Lri restart, Lri firstUnread) implements Position {
    private static final PositionFormat FORMAT = new PositionFormat(1, "db2", "Db2");

    public static Db2Position decode(Position stored) {
        ByteReader in = FORMAT.reader(stored);
        return new Db2Position(in.string(), new Lri(in.varLong(), in.varLong()), new Lri(in.varLong(), in.varLong()));
    }

    @Override
    public byte[] encode() {
        ByteWriter out = FORMAT.writer().putString(identity);
        out.putVarLong(restart.part1()).putVarLong(restart.part2());
        out.putVarLong(firstUnread.part1()).putVarLong(firstUnread.part2());
        return out.toByteArray();
    }

    @Override
    public String text() {
        return restart + "/" + firstUnread;
    }

    /** Returns the next position. {@code firstUnread} never decreases, even while log records are read again. */
    public Db2Position movedTo(Lri newRestart, Lri readUpTo) {
        return new Db2Position(identity, newRestart, readUpTo.compareTo(firstUnread) > 0 ? readUpTo : firstUnread);
    }

    public void requireSameDatabase(Db2ServerInfo serverInfo, ReadLogApi.Status logStatus) {
        String remedy = "Point url at the store's own database, or " + Messages.SKIP_AHEAD;
        if (!identity.equals(serverInfo.identity())) {
            throw CisternException.fatal(
                    "The url leads to the database " + serverInfo.identity() + ", but the store's position belongs to "
                            + identity,
                    remedy);
        }
        if (firstUnread.compareTo(logStatus.end().justAfter()) > 0) {
            throw CisternException.fatal(
                    "The log ends at " + logStatus.end() + ", before the store's position " + firstUnread
                            + ": the database was restored",
                    remedy);
        }
    }
}
