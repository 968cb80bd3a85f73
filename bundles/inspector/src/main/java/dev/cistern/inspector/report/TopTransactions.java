package dev.cistern.inspector.report;

import dev.cistern.inspector.scan.TransactionStats;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** Keeps the top transactions by one measure, highest first. In a tie the earlier transaction ranks higher. */
final class TopTransactions {
    private final int limit;
    private final ToLongFunction<TransactionStats> measure;
    private final List<TransactionStats> highest = new ArrayList<>();

    TopTransactions(int limit, ToLongFunction<TransactionStats> measure) {
        this.limit = limit;
        this.measure = measure;
    }

    void offer(TransactionStats transaction) {
        int rank = highest.size();
        while (rank > 0 && measure.applyAsLong(highest.get(rank - 1)) < measure.applyAsLong(transaction)) {
            rank--;
        }
        if (rank < limit) {
            highest.add(rank, transaction);
            highest.subList(Math.min(limit, highest.size()), highest.size()).clear();
        }
    }

    List<TransactionsReport.Line> lines() {
        return highest.stream().map(TransactionsReport.Line::of).toList();
    }
}
