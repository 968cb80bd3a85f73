package dev.cistern.inspector.report;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Op;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.row.RowScanner;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.inspector.literal.RowLiterals;
import dev.cistern.inspector.scan.MappedTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Formats a table's rows as SQL literals, keyed by column name, or by column number if the names are unknown. */
final class RowValues {
    private final MappedTable table;
    private final RowLiterals literals;
    private final List<String> names;
    private final ByteWriter scratch = new ByteWriter();

    RowValues(MappedTable table, Consumer<CisternException> onUnknownColumns) {
        this.table = table;
        TableLayout layout = null;
        try {
            layout = table.layout();
        } catch (CisternException e) {
            onUnknownColumns.accept(e);
        }
        literals = new RowLiterals(table.map(), table.rows(), layout);
        names = layout == null
                ? IntStream.rangeClosed(1, literals.columnCount())
                        .mapToObj(number -> "@" + number)
                        .toList()
                : layout.definition().columns().stream().map(Column::name).toList();
    }

    /**
     * Passes each row of an event to an action, as a map from {@code before} or {@code after} to that image's values.
     */
    void forEach(Event event, Consumer<Map<String, Map<String, String>>> action) {
        Op op = requireNonNull(event.type().rowOp());
        table.rows().forEach(event, () -> {
            Map<String, Map<String, String>> images = new LinkedHashMap<>();
            if (op.hasBefore()) {
                images.put("before", values(table.rows().before()));
            }
            if (op.hasAfter()) {
                images.put("after", values(table.rows().after()));
            }
            action.accept(images);
        });
    }

    private Map<String, String> values(RowScanner.RowImage side) {
        Map<String, String> values = new LinkedHashMap<>();
        for (int i = 0; i < names.size(); i++) {
            if (side.isPresent(i)) {
                literals.write(i, side, scratch.clear());
                values.put(names.get(i), scratch.toString());
            }
        }
        return values;
    }
}
