package dev.cistern.runtime.cluster;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.RecordStream;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.cluster.Replica;
import java.time.Duration;

/** Ends a stream that waits at the end of a copy which gets no records, so that its consumer moves to another member. */
record FollowedReplica(RecordStream records, Replica replica) implements RecordStream {
    @Override
    public String logId() {
        return records.logId();
    }

    @Override
    public long nextOffset() {
        return records.nextOffset();
    }

    @Override
    public boolean read(ByteWriter lines, Duration timeout) throws InterruptedException {
        int size = lines.size();
        boolean more = records.read(lines, timeout);
        if (more
                && lines.size() == size
                && replica.isCutOff()
                && records.nextOffset() == replica.log().status().nextOffset()) {
            throw CisternException.retry(
                    "This member has no contact with a leader of the store, so it gets no new records",
                    "Read on from another member");
        }
        return more;
    }

    @Override
    public void close() {
        records.close();
    }
}
