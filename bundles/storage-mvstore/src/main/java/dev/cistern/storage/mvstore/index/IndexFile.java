package dev.cistern.storage.mvstore.index;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.storage.mvstore.segment.SharedDefinitions;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The index of a range of offsets within one segment. The range is divided into spans of about one block. Its sections
 * are:
 *
 * <pre>
 * 0      slots:varint  spans:varint  (spanRecords:varint)*  (length:varint keyDefinition)*
 * 1      the largest transactions, as {@link LargestTransactions} encodes them
 * 2...   the buckets of {@link Postings}
 * </pre>
 *
 * A read throws an {@link IOException} or a runtime exception if the file is damaged. Thread-safe.
 */
final class IndexFile {
    private static final int FORMAT_VERSION = 1;
    private static final int FIRST_BUCKET = 2;
    private static final Pattern NAME = Pattern.compile("00(\\d{18})-(\\d{1,18})\\.(idx|part)");

    /** A small file for the active segment is provisional, and is replaced once the segment is sealed. */
    enum Kind {
        FINAL,
        PROVISIONAL
    }

    private static final class Header {
        final int[] directory;
        final Postings postings;

        /** The first offset of each span, and then the end of the last one. */
        final long[] spanOffsets;

        final List<TableDefinition> tables = new ArrayList<>();

        Header(SectionFile file, long firstOffset) throws IOException {
            directory = file.readDirectory();
            ByteReader in = file.readSection(directory, 0);
            postings = new Postings(in.varLong(), in.varInt());
            spanOffsets = new long[postings.spans() + 1];
            spanOffsets[0] = firstOffset;
            for (int span = 0; span < postings.spans(); span++) {
                spanOffsets[span + 1] = spanOffsets[span] + in.varLong();
            }
            while (in.hasRemaining()) {
                tables.add(SharedDefinitions.intern(TableDefinition.decode(in.sized())));
            }
        }
    }

    final OffsetRange range;
    final Kind kind;
    private final SectionFile file;
    private volatile long bytes;
    private volatile SoftReference<@Nullable Header> header = new SoftReference<>(null);

    IndexFile(Path folder, String logId, OffsetRange range, Kind kind) {
        this.range = range;
        this.kind = kind;
        String name = String.format(
                Locale.ROOT, "%020d-%d.%s", range.from(), range.to(), kind == Kind.FINAL ? "idx" : "part");
        file = new SectionFile(folder.resolve(name), FORMAT_VERSION + " " + logId + " " + name);
        bytes = file.path().toFile().length();
    }

    /** Returns empty if the name is not that of an index file. */
    static Optional<IndexFile> named(Path folder, String logId, String name) {
        return Optional.of(NAME.matcher(name))
                .filter(Matcher::matches)
                .map(parts -> new IndexFile(
                        folder,
                        logId,
                        new OffsetRange(Long.parseLong(parts.group(1)), Long.parseLong(parts.group(2))),
                        parts.group(3).equals("idx") ? Kind.FINAL : Kind.PROVISIONAL));
    }

    Path path() {
        return file.path();
    }

    long sizeBytes() {
        return bytes;
    }

    void write(IndexBuilder contents) throws IOException {
        Postings postings = contents.postings();
        ByteWriter first = new ByteWriter().putVarLong(postings.slots()).putVarLong(postings.spans());
        contents.spans().forEach(span -> first.putVarLong(span.to() - span.from()));
        contents.keyDefinitions().forEach(table -> first.putSized(table.encode()));
        List<ByteWriter> sections =
                new ArrayList<>(List.of(first, contents.transactions().encode()));
        sections.addAll(postings.toBuckets(contents.sortedPostings()));
        file.write(sections);
        bytes = file.path().toFile().length();
    }

    /** Returns the spans that may contain one of the terms, in order. */
    List<OffsetRange> spansWith(Set<Long> terms) throws IOException {
        Header known = header();
        BitSet spans = new BitSet();
        for (Map.Entry<Integer, Set<Long>> bucket :
                known.postings.slotsByBucket(terms).entrySet()) {
            ByteReader contents = file.readSection(known.directory, FIRST_BUCKET + bucket.getKey());
            known.postings.addSpans(bucket.getKey(), contents, bucket.getValue(), spans);
        }
        return spans.stream()
                .mapToObj(span -> new OffsetRange(known.spanOffsets[span], known.spanOffsets[span + 1]))
                .toList();
    }

    List<TableDefinition> keyDefinitions() throws IOException {
        return header().tables;
    }

    ByteReader largestTransactions() throws IOException {
        return file.readSection(header().directory, 1);
    }

    private Header header() throws IOException {
        Header known = header.get();
        if (known == null) {
            known = new Header(file, range.from());
            header = new SoftReference<>(known);
        }
        return known;
    }
}
