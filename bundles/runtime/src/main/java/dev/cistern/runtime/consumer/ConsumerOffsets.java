package dev.cistern.runtime.consumer;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.ConsumerStatus;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogStatus;
import dev.cistern.runtime.search.Offsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The named consumers of a log, and their stored offsets. */
public record ConsumerOffsets(ChangeLog log) {
    private static final Pattern ID = Pattern.compile("[\\p{L}\\p{N}_.@-]{1,128}");

    /** Only this many consumers are listed with a lag in time, since each such lag costs the read of a block. */
    private static final int MAX_WITH_TIME_LAG = 200;

    public List<ConsumerStatus> all() {
        SortedMap<String, Long> offsets = log.consumerOffsets();
        LogStatus logStatus = log.status();
        List<ConsumerStatus> all = new ArrayList<>();
        offsets.forEach((id, offset) -> all.add(new ConsumerStatus(
                id,
                offset,
                logStatus.nextOffset() - offset,
                all.size() < MAX_WITH_TIME_LAG ? lagMillis(offset) : null,
                offset < logStatus.firstOffset())));
        return all;
    }

    public long offsetOf(String id) {
        return Optional.ofNullable(log.consumerOffsets().get(id)).orElseThrow(() -> RecordStreams.unknownConsumer(id));
    }

    /** Stores a consumer's offset and returns it. The position is an offset, earliest, latest or a time. */
    public long seek(String id, String position, @Nullable String logId) {
        if (!ID.matcher(id).matches()) {
            throw CisternException.invalid("The consumer id is not valid", "Use 1 to 128 letters, digits and _ . @ -");
        }
        RecordStreams.checkLogId(log, logId);
        long offset = Offsets.of(log, position.strip());
        log.putConsumerOffset(id, offset);
        return offset;
    }

    public void remove(String id) {
        if (!log.removeConsumer(id)) {
            throw RecordStreams.unknownConsumer(id);
        }
    }

    /** How long ago the record at an offset was committed: 0 at the end of the log, and null if it cannot be read. */
    public @Nullable Long lagMillis(long offset) {
        try {
            LogRecord next = log.cursorAt(offset).next();
            long now = System.currentTimeMillis();
            return next == null ? 0 : Math.max(0, now - next.transaction().timeMicros() / 1000);
        } catch (CisternException removedOrDamaged) {
            return null;
        }
    }
}
