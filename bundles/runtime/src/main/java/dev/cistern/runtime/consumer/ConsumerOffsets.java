package dev.cistern.runtime.consumer;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.ConsumerStatus;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The known consumers of a log. */
public record ConsumerOffsets(ChangeLog log) {
    private static final Pattern ID = Pattern.compile("[\\p{L}\\p{N}_.@-]{1,128}");

    /** Finding a consumer's lag in time reads a block. */
    private static final int MAX_WITH_TIME_LAG = 200;

    public List<ConsumerStatus> all() {
        SortedMap<String, Long> offsets = log.consumers();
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
        return Optional.ofNullable(log.consumers().get(id)).orElseThrow(() -> RecordStreams.unknownConsumer(id));
    }

    /** Returns the offset, which is given as a number, as earliest or latest, or as a time. */
    public long seek(String id, String position, @Nullable String logId) {
        if (!ID.matcher(id).matches()) {
            throw CisternException.invalid(
                    "That cannot be a consumer's id", "Use 1 to 128 letters, digits and _ . @ -");
        }
        RecordStreams.checkLogId(log, logId);
        long offset = RecordStreams.offsetOf(log, position.strip());
        log.putConsumer(id, offset);
        return offset;
    }

    public void remove(String id) {
        if (!log.removeConsumer(id)) {
            throw RecordStreams.unknownConsumer(id);
        }
    }

    /** How long ago the record at an offset committed; null if that is not known. */
    public @Nullable Long lagMillis(long offset) {
        try {
            LogRecord next = log.read(offset).next();
            return next == null
                    ? 0
                    : Math.max(
                            0, System.currentTimeMillis() - next.transaction().timeMicros() / 1000);
        } catch (CisternException removedOrDamaged) {
            return null;
        }
    }
}
