package dev.cistern.common.memory;

import dev.cistern.api.CisternException;

/** The size limit for one row or log event, which a reader must hold in memory whole. */
public final class HeapLimit {
    private static final int MAX_WITH_ANY_HEAP = HeapShare.ROW.maxBytes();
    private static final long STEP_MEGABYTES = 64;

    public static final int MAX_BYTES = HeapShare.ROW.bytes();

    private HeapLimit() {}

    /**
     * Returns the failure for an item over the limit, with the heap size that would fit it.
     *
     * @param subject the subject of the message, such as "An event"
     */
    public static CisternException tooLarge(String subject, long bytes) {
        String size = subject + " takes over " + (bytes >> 20) + " MB";
        if (bytes > MAX_WITH_ANY_HEAP) {
            return CisternException.fatal(
                    size + ", and no heap allows more than " + (MAX_WITH_ANY_HEAP >> 20) + " MB", "Exclude its table");
        }
        // The garbage collector reserves up to an eighth of the heap.
        long megabytes = (HeapShare.ROW.heapFor(bytes) * 8 / 7) >> 20;
        return CisternException.fatal(
                size + ", and this heap allows " + (MAX_BYTES >> 20) + " MB",
                "Raise JAVA_MAX_MEM to " + (megabytes / STEP_MEGABYTES + 1) * STEP_MEGABYTES
                        + "M and restart Cistern, or exclude its table");
    }
}
