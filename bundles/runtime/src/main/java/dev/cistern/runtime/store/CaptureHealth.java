package dev.cistern.runtime.store;

import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** What a capture tells of itself beyond its state. Its thread writes, and any reads. */
final class CaptureHealth {
    /** After this long with neither a commit nor word that the source is idle, capture is held up. */
    private static final long STALL_MILLIS = 2000;

    private record Sample(long committedMillis, long seenMillis) {}

    private final Map<String, String> warnings = new ConcurrentSkipListMap<>();
    private volatile @Nullable Sample latest;

    void reset() {
        warnings.clear();
        latest = null;
    }

    void warn(String topic, String text) {
        warnings.put(topic, text);
    }

    Collection<String> warnings() {
        return warnings.values();
    }

    void read(long committedMillis) {
        latest = new Sample(committedMillis, System.currentTimeMillis());
    }

    long lagMillis() {
        Sample sample = latest;
        if (sample == null) {
            return 0;
        }
        long now = System.currentTimeMillis();
        return Math.max(0, (now - sample.seenMillis > STALL_MILLIS ? now : sample.seenMillis) - sample.committedMillis);
    }
}
