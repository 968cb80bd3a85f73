package dev.cistern.runtime.undo;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.bytes.Hashes;
import dev.cistern.api.model.Op;
import dev.cistern.api.undo.UndoDialect.CascadeRecords;
import dev.cistern.runtime.undo.Change.LinkChange;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Orders the steps of one transaction so that foreign keys accept them. It keeps the reverse order of the log, which
 * unique keys accept, and delays only a step that would refer to a missing parent or remove one that has children.
 */
final class ForeignKeyOrder {
    private final List<Step> steps;

    /** The values that no parent has at this point of the script. */
    private final Set<Long> missingParents = new HashSet<>();

    /** How many rows refer to a value at this point, counting only the rows that the steps change. */
    private final Map<Long, Integer> children = new HashMap<>();

    /** The steps that wait for a value to appear, or for its children to go. */
    private final Map<Long, List<Integer>> waitingForValue = new HashMap<>();

    /** A step waits for the earlier steps of its rows, and for its cause. */
    private final Map<Integer, List<Integer>> successors = new HashMap<>();

    private final int[] predecessors;
    private final BitSet done = new BitSet();
    private final PriorityQueue<Integer> candidates = new PriorityQueue<>();

    private ForeignKeyOrder(List<Step> steps) {
        this.steps = steps;
        predecessors = new int[steps.size()];
        linkSteps();
        findInitialState();
    }

    /** Orders steps that are given newest first. */
    static List<Step> of(List<Step> steps, CascadeRecords cascades) {
        if (cascades == CascadeRecords.AFTER_CAUSE) {
            return of(steps);
        }
        // MySQL checks each row at once, so only the rows of one cascade can be out of order.
        List<Step> sorted = new ArrayList<>();
        int from = 0;
        for (int to = 1; to <= steps.size(); to++) {
            if (to == steps.size()
                    || !steps.get(to)
                            .change()
                            .origin()
                            .equals(steps.get(from).change().origin())) {
                sorted.addAll(of(steps.subList(from, to)));
                from = to;
            }
        }
        return sorted;
    }

    private static List<Step> of(List<Step> steps) {
        return steps.size() == 1
                        || steps.stream().flatMap(Step::asParent).findAny().isEmpty()
                ? steps
                : new ForeignKeyOrder(steps).sort();
    }

    private List<Step> sort() {
        List<Step> sorted = new ArrayList<>();
        IntStream.range(0, steps.size()).forEach(candidates::add);
        boolean maySplit = true;
        while (sorted.size() < steps.size()) {
            Integer candidate = candidates.poll();
            if (candidate == null && maySplit) {
                List<Step> rest = IntStream.range(0, steps.size())
                        .filter(index -> !done.get(index))
                        .mapToObj(steps::get)
                        .flatMap(this::withoutCycles)
                        .toList();
                maySplit = sorted.size() + rest.size() > steps.size();
                if (maySplit) {
                    sorted.addAll(of(rest));
                    break;
                }
            }
            // Steps that still wait for each other ran with deferred or disabled checks. The log's order is the best
            // guess.
            int next = candidate == null ? done.nextClearBit(0) : candidate;
            if (!done.get(next) && (candidate == null || (predecessors[next] == 0 && !waitsForValue(next)))) {
                sorted.add(steps.get(next));
                apply(next);
            }
        }
        return sorted;
    }

    /** Rows that refer to each other are inserted or deleted with NULL in those references, which an update sets or clears. */
    private Stream<Step> withoutCycles(Step step) {
        Change change = step.change();
        Set<Integer> nulled = change.asChild.stream()
                .filter(link -> change.op != Op.UPDATE
                        && (waitingForValue.containsKey(link.before()) || waitingForValue.containsKey(link.after())))
                .flatMap(link -> link.link().columns().stream())
                .filter(column -> change.table.column(column).nullable() && change.table.writable.get(column))
                .collect(Collectors.toSet());
        return nulled.isEmpty()
                ? Stream.of(step)
                : change.splitAt(nulled).stream().map(part -> new Step(part, List.of()));
    }

    private boolean waitsForValue(int index) {
        Step step = steps.get(index);
        Set<Long> restored = step.asParent().map(LinkChange::before).collect(Collectors.toSet());
        Map<Long, Long> ownChildren =
                step.asChild().collect(Collectors.groupingBy(LinkChange::after, Collectors.counting()));
        Optional<Long> obstacle = Stream.concat(
                        step.asChild()
                                .map(LinkChange::before)
                                .filter(value -> missingParents.contains(value) && !restored.contains(value)),
                        step.asParent()
                                .map(LinkChange::after)
                                .filter(value -> children.getOrDefault(value, 0) > ownChildren.getOrDefault(value, 0L)))
                .filter(value -> value != Link.NONE)
                .findFirst();
        obstacle.ifPresent(value -> waitingForValue
                .computeIfAbsent(value, unused -> new ArrayList<>())
                .add(index));
        return obstacle.isPresent();
    }

    private void apply(int index) {
        done.set(index);
        Step step = steps.get(index);
        step.asParent().forEach(link -> missingParents.add(link.after()));
        step.asParent().forEach(link -> {
            missingParents.remove(link.before());
            wake(link.before());
        });
        step.asChild().forEach(link -> {
            children.merge(link.before(), 1, Integer::sum);
            children.merge(link.after(), -1, Integer::sum);
            if (!missingParents.contains(link.after())) {
                wake(link.after());
            }
        });
        for (int successor : successors.getOrDefault(index, List.of())) {
            predecessors[successor]--;
            candidates.add(successor);
        }
    }

    private void wake(long value) {
        candidates.addAll(requireNonNullElse(waitingForValue.remove(value), List.of()));
    }

    private void linkSteps() {
        Map<Change, Integer> stepOf = new HashMap<>();
        IntStream.range(0, steps.size())
                .forEach(index -> steps.get(index).changes().forEach(change -> stepOf.put(change, index)));
        Map<Long, Integer> lastOfRow = new HashMap<>();
        for (int index = 0; index < steps.size(); index++) {
            Step step = steps.get(index);
            addEdge(stepOf.get(step.change().cause), index);
            for (long row : step.changes()
                    .flatMapToLong(change -> LongStream.of(change.rowBefore, change.rowAfter))
                    .filter(id -> id != 0)
                    .toArray()) {
                addEdge(lastOfRow.put(row, index), index);
            }
        }
    }

    private void addEdge(@Nullable Integer earlier, int later) {
        if (earlier != null && earlier != later) {
            successors.computeIfAbsent(earlier, unused -> new ArrayList<>()).add(later);
            predecessors[later]++;
        }
    }

    /** A parent is missing if its first step restores it. A row refers to a value if its first step ends that reference. */
    private void findInitialState() {
        Set<Long> seenParents = new HashSet<>();
        Set<Long> restoredReferences = new HashSet<>();
        for (Step step : steps) {
            step.asParent().forEach(link -> seenParents.add(link.after()));
            step.asParent().map(LinkChange::before).filter(seenParents::add).forEach(missingParents::add);
            step.changes()
                    .forEach(change -> change.asChild.stream()
                            .filter(link -> link.before() != link.after())
                            .forEach(link -> {
                                if (!restoredReferences.remove(Hashes.of(link.after(), change.rowAfter))) {
                                    children.merge(link.after(), 1, Integer::sum);
                                }
                                restoredReferences.add(Hashes.of(link.before(), change.rowBefore));
                            }));
        }
    }
}
