package dev.cistern.reader.mysql.partition;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.RemovedRange;
import dev.cistern.mysql.sql.PartitionClause;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The first partitions of a table that is partitioned by range, in order. Later partitions may be unknown, because a new
 * one is always the last. Immutable.
 *
 * @param expression the partitioning expression, as the catalogue prints it
 */
public record RangePartitions(String expression, List<Partition> known) {
    private static final int FORMAT_VERSION = 1;

    /** One partition. It holds the values from the bound of the one before it, to below its own. */
    record Partition(String name, String bound) {
        boolean isIn(List<String> names) {
            return names.stream().anyMatch(name::equalsIgnoreCase);
        }
    }

    /** Some partitions that have lost all their rows. */
    public record Removal(RangePartitions before, List<String> names) {
        /** Returns each partition's range of values. Empty if a bound is unknown, or if the key is not among the columns. */
        public List<RemovedRange> rangesIn(List<Column> columns) {
            Optional<PartitionKey> key = PartitionKey.of(before.expression, columns);
            List<RemovedRange> ranges = new ArrayList<>();
            Optional<String> lowerBound = Optional.empty();
            for (Partition partition : before.known) {
                if (key.isPresent() && partition.isIn(names)) {
                    key.get().range(lowerBound, partition.bound).ifPresent(ranges::add);
                }
                lowerBound = Optional.of(partition.bound);
            }
            return ranges.size() == names.size() ? ranges : List.of();
        }
    }

    /** Returns what is still known after a clause. */
    RangePartitions after(PartitionClause clause) {
        Stream<Partition> left = switch (clause.verb()) {
            case ADD, TRUNCATE -> known.stream();
            case DROP -> known.stream().filter(partition -> !partition.isIn(clause.names()));
            case REORGANIZE -> known.stream().takeWhile(partition -> !partition.isIn(clause.names()));
        };
        return new RangePartitions(expression, left.toList());
    }

    byte[] encode() {
        ByteWriter out =
                new ByteWriter().put(FORMAT_VERSION).putString(expression).putVarLong(known.size());
        known.forEach(partition -> out.putString(partition.name).putString(partition.bound));
        return out.toByteArray();
    }

    /** Empty for a newer format. Without the bounds, a dropped partition costs a repair and nothing else. */
    static Optional<RangePartitions> decode(byte[] stored) {
        ByteReader in = new ByteReader(stored);
        return in.u8() != FORMAT_VERSION
                ? Optional.empty()
                : Optional.of(new RangePartitions(
                        in.string(),
                        Stream.generate(() -> new Partition(in.string(), in.string()))
                                .limit(in.varInt())
                                .toList()));
    }
}
