package dev.cistern.runtime.snapshot;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.snapshot.ListedTable;
import dev.cistern.api.snapshot.TableScan;
import java.util.Base64;
import java.util.UUID;

/**
 * How far the table between its {@code snapshot-begin} and its {@code snapshot-end} has come.
 *
 * @param shape stands for the definition and the order under which the place holds
 * @param place in Base64
 * @param scanned whether the place is past the last row
 */
record TableSnapshotProgress(ListedTable table, UUID shape, String place, boolean scanned, long rows) {
    static UUID shapeOf(TableScan scan) {
        return UUID.nameUUIDFromBytes(new ByteWriter()
                .putSized(scan.definition().encode())
                .putString(scan.ordering())
                .toByteArray());
    }

    byte[] placeBytes() {
        return Base64.getDecoder().decode(place);
    }

    TableSnapshotProgress after(byte[] next, boolean last, int moreRows) {
        return new TableSnapshotProgress(table, shape, Base64.getEncoder().encodeToString(next), last, rows + moreRows);
    }
}
