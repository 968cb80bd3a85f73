package dev.cistern.binlog.row;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableSchema;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.TableMap;
import dev.cistern.binlog.table.WireColumn;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Decodes the row events of one table map. It is compiled once, and makes no object per row. Not thread-safe. */
public final class RowDecoder {
    /** Gives the text of an ENUM's or SET's member when a row first uses it. */
    @FunctionalInterface
    public interface Labels {
        /** The labels as the definition has them. */
        Labels DECLARED = (column, member) -> column.labels().get(member);

        /** Members count from 0. */
        String of(Column column, int member);
    }

    private final TableSchema schema;
    private final ValueDecoder[] decoders;
    private final boolean[] kept;
    private final PartialJson partialJson;

    /** The schema holds the layout's columns, or some of them; the others are skipped without being decoded. */
    public RowDecoder(TableMap map, TableLayout layout, TableSchema schema, Labels labels) {
        this.schema = schema;
        List<Column> columns = layout.definition().columns();
        decoders = new ValueDecoder[map.columns().size()];
        kept = new boolean[decoders.length];
        partialJson = new PartialJson(map.columns(), layout);
        Set<Column> wanted = Set.copyOf(schema.columns());
        List<WireColumn> wires = map.withScalesOf(layout).columns();
        ValueDecoders compiler = new ValueDecoders(map, labels);
        for (int i = 0; i < decoders.length; i++) {
            WireColumn wire = wires.get(i);
            kept[i] = i < columns.size() && wanted.contains(columns.get(i));
            decoders[i] = kept[i]
                    ? compiler.decoder(
                            wire,
                            columns.get(i),
                            layout.charsets().get(i),
                            layout.definition().key().contains(i))
                    : ValueDecoders.skipper(wire);
        }
    }

    public TableSchema schema() {
        return schema;
    }

    /**
     * Encodes a record for each row of an event.
     *
     * @param offset where the event starts in its file
     * @param records given the writer's buffer after each record
     */
    public void decode(Event event, long offset, RecordWriter writer, Consumer<ByteWriter> records) {
        RowsEvent images = new RowsEvent(event, decoders.length);
        PartialJson partial = images.isPartial() ? partialJson : null;
        ByteReader in = images.rows();
        int row = 0;
        do {
            int start = in.position();
            writer.start(images.op(), schema).field(Field.LOG_OFFSET, offset);
            if (row++ > 0) {
                writer.field(Field.ROW_INDEX, row - 1);
            }
            CellWriter cells = writer.images();
            if (partial != null) {
                decodePartial(images, partial, cells);
            } else {
                decode(images.first(), in, cells);
                if (images.op() == Op.UPDATE) {
                    decode(images.second(), in, cells);
                }
            }
            images.requireProgressFrom(start);
            records.accept(writer.encoded());
        } while (in.hasRemaining());
    }

    private void decode(RowsEvent.Image image, ByteReader in, CellWriter cells) {
        byte[] data = in.array();
        int nulls = in.skip(image.nullBytes());
        int present = 0;
        for (int i = 0; i < decoders.length; i++) {
            if (!image.holds(i)) {
                if (kept[i]) {
                    cells.absent();
                }
            } else if (!RowsEvent.isSet(data, nulls, present++)) {
                decoders[i].decode(in, cells);
            } else if (kept[i]) {
                cells.sqlNull();
            }
        }
    }

    private void decodePartial(RowsEvent images, PartialJson partial, CellWriter cells) {
        ByteReader in = images.rows();
        partial.startRow();
        for (boolean after : new boolean[] {false, true}) {
            RowsEvent.Image image = after ? images.second() : images.first();
            if (after) {
                partial.readOptions(in);
            }
            int nulls = in.skip(image.nullBytes());
            int present = 0;
            for (int i = 0; i < decoders.length; i++) {
                if (!image.holds(i) || RowsEvent.isSet(in.array(), nulls, present++)) {
                    if (kept[i] && image.holds(i)) {
                        cells.sqlNull();
                    } else if (kept[i]) {
                        cells.absent();
                    }
                } else if (after && kept[i] && partial.isEdited(i)) {
                    partial.decode(i, in, cells);
                } else {
                    if (!after) {
                        partial.remember(i, in);
                    }
                    decoders[i].decode(in, cells);
                }
            }
        }
    }
}
