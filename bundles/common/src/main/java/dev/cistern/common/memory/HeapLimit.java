package dev.cistern.common.memory;

import dev.cistern.api.CisternException;

/** The largest piece of a source's log that a reader may hold whole. */
public final class HeapLimit {
    private static final int MAX_WITH_ANY_HEAP = HeapShare.ROW.maxBytes();
    private static final long STEP_MEGABYTES = 64;

    public static final int MAX_BYTES = HeapShare.ROW.bytes();

    private HeapLimit() {}

    /** The failure for something larger, such as "An event". */
    public static CisternException refusal(String what, long bytes) {
        String size = what + " takes over " + (bytes >> 20) + " MB";
        if (bytes > MAX_WITH_ANY_HEAP) {
            return CisternException.fatal(
                    size + ", and no heap allows more than " + (MAX_WITH_ANY_HEAP >> 20) + " MB", "Exclude its table");
        }
        // A collector keeps up to an eighth of the heap for itself.
        long megabytes = (HeapShare.ROW.heapFor(bytes) * 8 / 7) >> 20;
        return CisternException.fatal(
                size + ", and this heap allows " + (MAX_BYTES >> 20) + " MB",
                "Raise JAVA_MAX_MEM to " + (megabytes / STEP_MEGABYTES + 1) * STEP_MEGABYTES
                        + "M and restart Cistern, or exclude its table");
    }
}
