package dev.cistern.reader.postgres.position;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Position;
import dev.cistern.support.capture.PositionFormat;

/**
 * A position in the WAL: every transaction that ends at or before the LSN has been read. The server resends any other
 * transaction from its start, so open transactions do not hold the position back.
 *
 * @param cluster the cluster's system identifier
 */
public record PostgresPosition(String cluster, String database, long lsn) implements Position {
    private static final PositionFormat FORMAT = new PositionFormat(1, "postgres", "PostgreSQL");

    public static PostgresPosition decode(Position stored) {
        ByteReader in = FORMAT.reader(stored);
        return new PostgresPosition(in.string(), in.string(), in.varLong());
    }

    @Override
    public byte[] encode() {
        ByteWriter out = FORMAT.writer().putString(cluster).putString(database);
        return out.putVarLong(lsn).toByteArray();
    }

    @Override
    public String text() {
        return Lsn.text(lsn);
    }

    public PostgresPosition at(long newLsn) {
        return new PostgresPosition(cluster, database, newLsn);
    }

    public boolean isIn(String serverCluster, String serverDatabase) {
        return cluster.equals(serverCluster) && database.equals(serverDatabase);
    }

    public void requireSource(String serverCluster, String serverDatabase) {
        if (!isIn(serverCluster, serverDatabase)) {
            throw CisternException.fatal(
                    "The url leads to the database " + serverDatabase + " of cluster " + serverCluster
                            + ", but the store's position belongs to " + database + " of cluster " + cluster,
                    "Point url at the store's own database, or go on here after a gap with cdc:reposition");
        }
    }
}
