package dev.cistern.reader.postgres.schema.ddl;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.TableId;
import dev.cistern.reader.postgres.schema.Relation;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The facts about a table that show what DDL has done to it. Immutable.
 *
 * @param columns the columns that the stream sends
 * @param lastNumber the highest number that a column has had, including dropped ones
 * @param key the names of the key's columns
 * @param members the table itself and all of its partitions, by oid
 * @param labels for the types that the columns use: each enum label by its oid, and the attribute numbers of each
 *     composite type by the type's oid
 */
public record TableStructure(
        long oid,
        TableId id,
        List<NumberedColumn> columns,
        int lastNumber,
        List<String> key,
        SortedMap<Long, Member> members,
        SortedMap<Long, String> labels) {
    /** The number of a column that could not be matched with the catalogue. */
    static final int UNKNOWN_NUMBER = 0;

    private static final int FORMAT_VERSION = 1;

    /**
     * A column with its {@code attnum}.
     *
     * @param xmin the transaction that last altered the column
     * @param missing what the rows hold that are older than the column. It is not stored, since the column may be hidden.
     */
    public record NumberedColumn(int number, Relation.Attribute attribute, long xmin, MissingValue missing) {
        String name() {
            return attribute.name();
        }
    }

    /**
     * A column's {@code attmissingval}.
     *
     * @param known false if the partitions disagree
     * @param text null for NULL
     */
    public record MissingValue(boolean known, @Nullable String text) {
        static final MissingValue NULL = new MissingValue(true, null);
        static final MissingValue UNKNOWN = new MissingValue(false, null);
    }

    /**
     * A table or a partition.
     *
     * @param file its {@code relfilenode}, which equals its oid until it is first truncated or rewritten
     * @param attachedBy the transaction that made it a partition; 0 for the root, or if only the stream has shown it
     * @param createdAsPartition whether it has never been a table of its own, so that all of its rows were sent
     * @param range the text from which its {@link PartitionRange} is parsed; empty if it has none
     */
    public record Member(long file, long attachedBy, boolean createdAsPartition, String range) {
        /** A member of which only the oid is known. */
        static Member unverified(long oid) {
            return new Member(oid, 0, false, "");
        }
    }

    /** The table as a Relation message would describe it. */
    public Relation relation() {
        return new Relation((int) oid, id.namespace(), id.table(), false, attributes(), new LinkedHashSet<>(key));
    }

    List<Relation.Attribute> attributes() {
        return columns.stream().map(NumberedColumn::attribute).toList();
    }

    boolean isNumbered() {
        return columns.stream().noneMatch(column -> column.number == UNKNOWN_NUMBER);
    }

    TableStructure named(TableId name) {
        return new TableStructure(oid, name, columns, lastNumber, key, members, labels);
    }

    TableStructure withColumns(List<NumberedColumn> others, int last, List<String> otherKey) {
        return new TableStructure(oid, id, List.copyOf(others), last, otherKey, members, labels);
    }

    /** The name of a column that the stream sends. */
    public Optional<String> columnName(int number) {
        return columns.stream()
                .filter(column -> column.number == number)
                .map(NumberedColumn::name)
                .findAny();
    }

    TableStructure withoutPartitions(Set<Long> partitions) {
        SortedMap<Long, Member> fewer = new TreeMap<>(members);
        fewer.keySet().removeAll(partitions);
        return new TableStructure(oid, id, columns, lastNumber, key, fewer, labels);
    }

    TableStructure withPartition(long partition) {
        SortedMap<Long, Member> more = new TreeMap<>(members);
        more.putIfAbsent(partition, Member.unverified(partition));
        return new TableStructure(oid, id, columns, lastNumber, key, more, labels);
    }

    /** Whether the table or one of the partitions that it already had has been rewritten or truncated. */
    boolean hasNewFilesSince(TableStructure earlier) {
        return members.entrySet().stream()
                .anyMatch(member -> earlier.members.getOrDefault(member.getKey(), member.getValue()).file
                        != member.getValue().file);
    }

    /** Encodes the structure for the reader's state. The format is stored, so it must stay compatible. */
    byte[] encode() {
        ByteWriter out = new ByteWriter().put(FORMAT_VERSION).putVarLong(oid);
        out.putString(id.database())
                .putString(id.namespace())
                .putString(id.table())
                .putVarLong(columns.size());
        for (NumberedColumn column : columns) {
            out.putVarLong(column.number).putString(column.name()).putVarLong(column.attribute.typeOid());
            out.putSignedVarLong(column.attribute.typeModifier()).putVarLong(column.xmin);
        }
        out.putVarLong(lastNumber).putVarLong(key.size());
        key.forEach(out::putString);
        out.putVarLong(members.size());
        members.forEach((member, state) -> out.putVarLong(member)
                .putVarLong(state.file)
                .putVarLong(state.attachedBy)
                .put(state.createdAsPartition ? 1 : 0)
                .putString(state.range));
        out.putVarLong(labels.size());
        labels.forEach((label, text) -> out.putVarLong(label).putString(text));
        return out.toByteArray();
    }

    static TableStructure decode(byte[] stored) {
        ByteReader in = new ByteReader(stored, 1, stored.length - 1);
        return new TableStructure(
                in.varLong(),
                new TableId(in.string(), in.string(), in.string()),
                Stream.generate(() -> new NumberedColumn(
                                in.varInt(),
                                new Relation.Attribute(in.string(), in.varLong(), (int) in.signedVarLong()),
                                in.varLong(),
                                MissingValue.UNKNOWN))
                        .limit(in.varInt())
                        .toList(),
                in.varInt(),
                Stream.generate(in::string).limit(in.varInt()).toList(),
                readMap(in, () -> new Member(in.varLong(), in.varLong(), in.u8() != 0, in.string())),
                readMap(in, in::string));
    }

    private static <T> SortedMap<Long, T> readMap(ByteReader in, Supplier<T> value) {
        SortedMap<Long, T> map = new TreeMap<>();
        for (int left = in.varInt(); left > 0; left--) {
            map.put(in.varLong(), value.get());
        }
        return map;
    }

    /** The partitions that are new, truncated or the default. Only they can hold a row of a range that has been removed. */
    List<Long> newOrDefaultPartitions(TableStructure before) {
        return members.entrySet().stream()
                .filter(member -> member.getKey() != oid
                        && (!member.getValue().equals(before.members.get(member.getKey()))
                                || PartitionRange.parse(member.getValue().range())
                                        .isEmpty()))
                .map(Map.Entry::getKey)
                .toList();
    }
}
