package dev.cistern.inspector.report;

import dev.cistern.inspector.scan.TransactionStats;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** The transactions that are highest by one measure. Of equals, the earlier stays. */
final class TopTransactions {
    private final int count;
    private final ToLongFunction<TransactionStats> measure;
    private final List<TransactionStats> highest = new ArrayList<>();

    TopTransactions(int count, ToLongFunction<TransactionStats> measure) {
        this.count = count;
        this.measure = measure;
    }

    void offer(TransactionStats transaction) {
        int place = highest.size();
        while (place > 0 && measure.applyAsLong(highest.get(place - 1)) < measure.applyAsLong(transaction)) {
            place--;
        }
        if (place < count) {
            highest.add(place, transaction);
            highest.subList(Math.min(count, highest.size()), highest.size()).clear();
        }
    }

    List<TransactionsReport.Line> lines() {
        return highest.stream().map(TransactionsReport.Line::of).toList();
    }
}
