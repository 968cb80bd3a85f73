package dev.cistern.storage.mvstore.index;

import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.storage.SearchTerms;
import dev.cistern.storage.mvstore.segment.Block;
import dev.cistern.storage.mvstore.segment.BlockReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Collects the contents of one {@link IndexFile} from consecutive records, in bounded memory. Not thread-safe. */
final class IndexBuilder {
    private static final int SPAN_BYTES = Block.TARGET_BYTES * 3 / 4;
    private static final int MAX_SPANS = 512;
    private static final int MAX_POSTINGS = 1 << 18;

    private final List<OffsetRange> spans = new ArrayList<>();
    private final IntStream.Builder spanOfTerms = IntStream.builder();
    private final LongStream.Builder terms = LongStream.builder();

    /** Some of the current span's terms, which spares the sort most of the repeated ones. */
    private final long[] recentTerms = new long[256];

    private final Map<Integer, SearchTerms> termsBySchema = new HashMap<>();
    private final Set<TableDefinition> keyDefinitions = new LinkedHashSet<>();
    private final LargestTransactions transactions = new LargestTransactions();
    private int termCount;
    private long spanStart;
    private long spanBytes;

    IndexBuilder(long firstOffset) {
        spanStart = firstOffset;
    }

    /** Whether the file has reached its size. That is so only at the end of a span. */
    boolean isFull() {
        return spanBytes == 0 && (spans.size() >= MAX_SPANS || termCount >= MAX_POSTINGS);
    }

    /** Adds the records of a block from an offset on. */
    void add(Block block, long from) {
        BlockReader records = new BlockReader().start(block, from);
        boolean first = true;
        for (LogRecord record = records.next(); record != null; record = records.next()) {
            if (first || record.op() == Op.BEGIN) {
                addTerm(SearchTerms.ofTransaction(record.transaction().id()));
                first = false;
            }
            add(record);
            transactions.add(record);
        }
        spanBytes += block.sizeBytes();
        if (spanBytes >= SPAN_BYTES) {
            endSpan(block.nextOffset());
        }
    }

    /** Ends the current span, unless it is empty. */
    void endSpan(long nextOffset) {
        if (nextOffset > spanStart) {
            spans.add(new OffsetRange(spanStart, nextOffset));
            spanStart = nextOffset;
            spanBytes = 0;
            Arrays.fill(recentTerms, 0);
        }
    }

    List<OffsetRange> spans() {
        return spans;
    }

    Set<TableDefinition> keyDefinitions() {
        return keyDefinitions;
    }

    LargestTransactions transactions() {
        return transactions;
    }

    Postings postings() {
        return Postings.sizedFor(termCount, spans.size());
    }

    /** Call it once, after the last span has ended. */
    long[] sortedPostings() {
        Postings postings = postings();
        long[] all = terms.build().toArray();
        int[] spanOf = spanOfTerms.build().toArray();
        Arrays.setAll(all, i -> postings.posting(all[i], spanOf[i]));
        Arrays.sort(all);
        return all;
    }

    private void add(LogRecord record) {
        TableSchema schema = record.schema();
        Op op = record.op();
        if (schema == null) {
            if (op != Op.BEGIN && op != Op.COMMIT) {
                addTerm(SearchTerms.WITHOUT_TABLE);
            }
            return;
        }
        SearchTerms table = termsOf(schema);
        addTerm(table.ofOp(op));
        if (op == Op.DDL && schema.table().beforeRename(record.fields()).isPresent()) {
            addTerm(SearchTerms.RENAMES);
        } else if ((op.hasBefore() || op.hasAfter())
                && !schema.definition().key().isEmpty()) {
            long key = table.ofKey(op.hasAfter() ? record.after() : record.before());
            addTerm(key);
            if (SearchTerms.changesKey(record, schema.definition())) {
                long oldKey = table.ofKey(record.before());
                addTerm(oldKey);
                addTerm(SearchTerms.ofKeyChange(oldKey));
                addTerm(SearchTerms.ofKeyChange(key));
            }
        }
    }

    private SearchTerms termsOf(TableSchema schema) {
        SearchTerms known = termsBySchema.get(schema.id());
        if (known == null) {
            known = new SearchTerms(schema.definition());
            termsBySchema.put(schema.id(), known);
            keyDefinitions.add(schema.definition().withKeyAnd(List.of()));
        }
        return known;
    }

    private void addTerm(long term) {
        int recent = (int) term & (recentTerms.length - 1);
        if (recentTerms[recent] != term || term == 0) {
            recentTerms[recent] = term;
            terms.add(term);
            spanOfTerms.add(spans.size());
            termCount++;
        }
    }
}
