package dev.cistern.reader.db2.position;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.Position;
import dev.cistern.reader.db2.connection.Db2ServerInfo;
import dev.cistern.reader.db2.connection.ReadLogApi;
import dev.cistern.support.capture.PositionFormat;

/**
 * Where to read again, and which commits to drop on the way.
 *
 * @param restart a position that Db2 gave, no later than the first record of the oldest open transaction
 * @param unread commits below it are stored, or precede the store's start
 */
public record Db2Position(String identity, Lri restart, Lri unread) implements Position {
    private static final PositionFormat FORMAT = new PositionFormat(1, "db2", "Db2");

    public static Db2Position decode(Position stored) {
        ByteReader in = FORMAT.reader(stored);
        return new Db2Position(in.string(), new Lri(in.varLong(), in.varLong()), new Lri(in.varLong(), in.varLong()));
    }

    @Override
    public byte[] encode() {
        return FORMAT.writer()
                .putString(identity)
                .putVarLong(restart.part1())
                .putVarLong(restart.part2())
                .putVarLong(unread.part1())
                .putVarLong(unread.part2())
                .toByteArray();
    }

    @Override
    public String text() {
        return restart + "/" + unread;
    }

    /** The mark of what is stored never moves back, also while records are read again. */
    public Db2Position at(Lri newRestart, Lri read) {
        return new Db2Position(identity, newRestart, read.compareTo(unread) > 0 ? read : unread);
    }

    public void requireSource(Db2ServerInfo facts, ReadLogApi.Status log) {
        String remedy = "Point url at the store's own database, or go on after a gap with cdc:reposition to now";
        if (!identity.equals(facts.identity())) {
            throw CisternException.fatal(
                    "The url leads to the database " + facts.identity() + ", but the store's position belongs to "
                            + identity,
                    remedy);
        }
        if (unread.compareTo(log.end().justAfter()) > 0) {
            throw CisternException.fatal(
                    "The log ends at " + log.end() + ", before the store's position " + unread
                            + ": the database was restored",
                    remedy);
        }
    }
}
