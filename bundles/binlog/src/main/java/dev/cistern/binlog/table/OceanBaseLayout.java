package dev.cistern.binlog.table;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.mysql.sql.WireType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table's layout and table map as they apply to the rows of OceanBase's binlog service. The service omits virtual columns, and
 * its table maps have only the lowest 16 bits of a VARCHAR's size.
 */
public record OceanBaseLayout(TableLayout layout, TableMap map) {
    private static final int MAX_VARCHAR_BYTES = 0xFFFF;

    /** Bounds the search for the virtual ones among the generated columns. */
    private static final int MAX_GENERATED = 12;

    /** Empty unless the map fits the layout in exactly one way, since a layout does not say which generated columns are virtual. */
    public static Optional<OceanBaseLayout> of(TableLayout declared, TableMap map) {
        List<Integer> generated = declared.generated().stream().sorted().toList();
        int omitted = declared.charsets().size() - map.columns().size();
        Stream<Set<Integer>> candidates = omitted == 0 || omitted == generated.size()
                ? Stream.of(omitted == 0 ? Set.of() : declared.generated())
                : IntStream.range(0, generated.size() > MAX_GENERATED ? 0 : 1 << generated.size())
                        .filter(bits -> Integer.bitCount(bits) == omitted)
                        .mapToObj(bits -> BitSet.valueOf(new long[] {bits}).stream()
                                .mapToObj(generated::get)
                                .collect(Collectors.toSet()));
        List<OceanBaseLayout> fitting = candidates
                .map(virtual -> without(declared, virtual).completedBy(map))
                .flatMap(layout -> fit(layout, map).stream())
                .toList();
        return fitting.size() == 1 ? Optional.of(fitting.get(0)) : Optional.empty();
    }

    private static Optional<OceanBaseLayout> fit(TableLayout layout, TableMap map) {
        List<WireColumn> declared = new ArrayList<>(map.columns());
        List<WireColumn> encoded = new ArrayList<>(map.columns());
        for (int i = 0; i < declared.size(); i++) {
            WireColumn wire = declared.get(i);
            Column column = layout.definition().columns().get(i);
            // The schema history follows MySQL, which turns such a VARCHAR into a TEXT.
            boolean isText = column.declaredType().matches("(medium|long)(text|blob)");
            long bytes = column.length() * layout.charsets().get(i).maxBytes();
            if (wire.type() == WireType.VARCHAR && (isText || bytes > MAX_VARCHAR_BYTES)) {
                declared.set(
                        i,
                        new WireColumn(
                                isText ? WireType.BLOB : WireType.VARCHAR, (int) bytes, 0, wire.nullable(), false));
                encoded.set(i, new WireColumn(WireType.VARCHAR, MAX_VARCHAR_BYTES, 0, wire.nullable(), false));
            }
        }
        return layout.hasKnownCharsets()
                        && layout.findMismatch(withColumns(map, declared)).isEmpty()
                ? Optional.of(new OceanBaseLayout(layout, withColumns(map, encoded)))
                : Optional.empty();
    }

    private static TableLayout without(TableLayout layout, Set<Integer> omitted) {
        List<Integer> kept = IntStream.range(0, layout.charsets().size())
                .filter(i -> !omitted.contains(i))
                .boxed()
                .toList();
        TableDefinition definition = layout.definition();
        return new TableLayout(
                new TableDefinition(
                        definition.id(),
                        kept.stream().map(definition.columns()::get).toList(),
                        kept.containsAll(definition.key())
                                ? definition.key().stream().map(kept::indexOf).toList()
                                : List.of()),
                kept.stream().map(layout.charsets()::get).toList(),
                layout.generated().stream()
                        .filter(kept::contains)
                        .map(kept::indexOf)
                        .collect(Collectors.toSet()),
                layout.defaultCharset(),
                layout.hasUniqueKey());
    }

    private static TableMap withColumns(TableMap map, List<WireColumn> columns) {
        return new TableMap(map.table(), columns, map.metadata(), map.format());
    }
}
