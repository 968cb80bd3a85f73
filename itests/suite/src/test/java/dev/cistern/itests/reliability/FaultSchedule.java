package dev.cistern.itests.reliability;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The order in which a run injects its faults. */
final class FaultSchedule {
    private FaultSchedule() {}

    /** Lists each fault the given number of times, in an order that the seed fixes. */
    static <F extends Enum<F>> List<F> of(Map<F, Integer> counts, Predicate<F> needsVolume, long seed) {
        List<F> faults = new ArrayList<>();
        new TreeMap<>(counts).forEach((fault, count) -> faults.addAll(Collections.nCopies(count, fault)));
        if (!LoopbackVolume.isPossible() && faults.removeIf(needsVolume)) {
            System.out.println("Power cuts and full disks are left out: they need root on Linux.");
        }
        Collections.shuffle(faults, new Random(seed));
        return faults;
    }
}
