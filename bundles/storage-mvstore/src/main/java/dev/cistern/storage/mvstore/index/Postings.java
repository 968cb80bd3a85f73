package dev.cistern.storage.mvstore.index;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Encodes which spans of a log contain which terms. A term is reduced to one of {@code slots} numbers, and a posting is
 * {@code slot * spans + span}. A bucket holds the postings of a range of slots, sorted, each as a varint of its distance
 * from the previous one. That takes about two bytes for a posting, and one read for a lookup.
 */
record Postings(long slots, int spans) {
    /** One lookup in this many finds a span that lacks the term. */
    private static final int SLOTS_PER_POSTING = 16;

    private static final int SLOTS_PER_BUCKET = 512 * SLOTS_PER_POSTING;

    static Postings sizedFor(int postings, int spans) {
        return new Postings(Math.max(1L, postings) * SLOTS_PER_POSTING, spans);
    }

    long posting(long term, int span) {
        return slotOf(term) * spans + span;
    }

    List<ByteWriter> toBuckets(long[] sortedPostings) {
        List<ByteWriter> buckets = new ArrayList<>();
        int next = 0;
        for (int bucket = 0; bucket <= (slots - 1) / SLOTS_PER_BUCKET; bucket++) {
            ByteWriter out = new ByteWriter();
            long previous = startOf(bucket);
            for (; next < sortedPostings.length && sortedPostings[next] < startOf(bucket + 1); next++) {
                out.putVarLong(sortedPostings[next] - previous);
                previous = sortedPostings[next];
            }
            buckets.add(out);
        }
        return buckets;
    }

    /** Groups the slots of some terms by the number of their bucket. */
    Map<Integer, Set<Long>> slotsByBucket(Set<Long> terms) {
        return terms.stream()
                .map(this::slotOf)
                .collect(Collectors.groupingBy(slot -> (int) (slot / SLOTS_PER_BUCKET), Collectors.toSet()));
    }

    /** Adds the spans that a bucket lists for some of its slots. */
    void addSpans(int bucket, ByteReader contents, Set<Long> wantedSlots, BitSet found) {
        long posting = startOf(bucket);
        while (contents.hasRemaining()) {
            posting += contents.varLong();
            if (wantedSlots.contains(posting / spans)) {
                found.set((int) (posting % spans));
            }
        }
    }

    private long slotOf(long term) {
        return (term >>> 1) % slots;
    }

    private long startOf(int bucket) {
        return (long) bucket * SLOTS_PER_BUCKET * spans;
    }
}
