package dev.cistern.reader.mysql.position;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.support.capture.PositionFormat;
import org.jspecify.annotations.Nullable;

/**
 * A position between two transactions of a binlog.
 *
 * @param serverIdentity the server to whose files {@code coordinates} refers, or {@link #FOLDER_IDENTITY}
 * @param fileCreatedSeconds the timestamp of that file's first event, which tells the file from a later one of the same
 *     name, as after RESET MASTER; 0 if unknown
 * @param gtids the transactions executed up to this position; null if transactions have no GTIDs
 */
public record MySqlPosition(
        String serverIdentity,
        BinlogOffset coordinates,
        long fileCreatedSeconds,
        @Nullable GtidPosition gtids) implements Position {
    /** Takes the place of a server's identity in the positions of a folder of binlog files. */
    public static final String FOLDER_IDENTITY = "files";

    private static final PositionFormat FORMAT = new PositionFormat(1, "mysql", "MySQL");

    public static MySqlPosition decode(Position stored) {
        ByteReader in = FORMAT.reader(stored);
        return new MySqlPosition(
                in.string(),
                new BinlogOffset(in.string(), in.varLong()),
                in.varLong(),
                in.hasRemaining() ? GtidPosition.parse(in.string()) : null);
    }

    @Override
    public byte[] encode() {
        ByteWriter out = FORMAT.writer()
                .putString(serverIdentity)
                .putString(coordinates.file())
                .putVarLong(coordinates.offset())
                .putVarLong(fileCreatedSeconds);
        return (gtids == null ? out : out.putString(gtids.toString())).toByteArray();
    }

    @Override
    public String text() {
        return gtids == null || gtids.isEmpty() ? coordinates.toString() : gtids.toString();
    }

    public MySqlPosition withGtids(@Nullable GtidPosition executed) {
        return new MySqlPosition(serverIdentity, coordinates, fileCreatedSeconds, executed);
    }

    /**
     * Whether resuming from this position would read again a transaction that lies before {@code other}. GTIDs decide
     * if both positions have them, and binlog coordinates otherwise.
     */
    public boolean precedes(MySqlPosition other) {
        if (gtids == null || other.gtids == null) {
            return coordinates.compareTo(other.coordinates) < 0;
        }
        return !gtids.containsAll(other.gtids);
    }
}
