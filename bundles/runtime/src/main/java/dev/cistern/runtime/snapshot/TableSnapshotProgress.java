package dev.cistern.runtime.snapshot;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.api.snapshot.TableScan;
import java.util.Base64;
import java.util.UUID;

/**
 * The progress of the table that is between its {@code snapshot-begin} and its {@code snapshot-end}.
 *
 * @param fingerprint a hash of the table's definition and ordering. The position is valid only while the hash is the
 *     same.
 * @param position where the scan continues, in Base64
 * @param scanned whether the scan has passed the last row
 */
record TableSnapshotProgress(ListedTable table, UUID fingerprint, String position, boolean scanned, long rows) {
    static UUID fingerprintOf(TableScan scan) {
        return UUID.nameUUIDFromBytes(new ByteWriter()
                .putSized(scan.definition().encode())
                .putString(scan.ordering())
                .toByteArray());
    }

    byte[] positionBytes() {
        return Base64.getDecoder().decode(position);
    }

    TableSnapshotProgress after(byte[] next, boolean reachedEnd, int moreRows) {
        return new TableSnapshotProgress(
                table, fingerprint, Base64.getEncoder().encodeToString(next), reachedEnd, rows + moreRows);
    }
}
