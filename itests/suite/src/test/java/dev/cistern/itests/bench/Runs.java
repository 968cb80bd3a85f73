package dev.cistern.itests.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The results of the runs of one measurement. */
final class Runs<T> {
    private final List<T> results = new ArrayList<>();

    static double seconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }

    void add(T result) {
        System.out.println("    " + result.toString().replaceAll("(\\.\\d\\d)\\d+(?!\\d*E)", "$1"));
        results.add(result);
    }

    boolean isEmpty() {
        return results.isEmpty();
    }

    double median(ToDoubleFunction<T> metric) {
        return results.stream().mapToDouble(metric).sorted().toArray()[results.size() / 2];
    }
}
