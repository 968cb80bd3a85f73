package dev.cistern.inspector.report;

import dev.cistern.inspector.walk.Tally;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** The transactions that are highest by one measure. Of equals, the earlier stays. */
final class Leaders {
    private final int count;
    private final ToLongFunction<Tally> measure;
    private final List<Tally> highest = new ArrayList<>();

    Leaders(int count, ToLongFunction<Tally> measure) {
        this.count = count;
        this.measure = measure;
    }

    void offer(Tally transaction) {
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
