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

/**
 * Decodes the row events of one table map into Cistern's binary records. The column decoders are built once, so that
 * decoding allocates no object per row. Not thread-safe.
 */
public final class RowDecoder {
    /** Supplies the label of an ENUM or SET member when a row first uses it. */
    @FunctionalInterface
    public interface LabelResolver {
        /** Takes the labels from the column's definition. */
        LabelResolver DECLARED = (column, member) -> column.labels().get(member);

        /** Returns the label of a member, whose index starts at 0. */
        String resolve(Column column, int member);
    }

    private final TableSchema schema;
    private final ValueDecoder[] decoders;
    private final boolean[] included;
    private final PartialJson partialJson;

    /** The schema may omit some of the layout's columns, whose values are then skipped without being decoded. */
    public RowDecoder(TableMap map, TableLayout layout, TableSchema schema, LabelResolver labels) {
        this.schema = schema;
        List<Column> columns = layout.definition().columns();
        decoders = new ValueDecoder[map.columns().size()];
        included = new boolean[decoders.length];
        partialJson = new PartialJson(map.columns(), layout);
        Set<Column> includedColumns = Set.copyOf(schema.columns());
        List<WireColumn> wireColumns = map.withScalesOf(layout).columns();
        List<Integer> key = layout.definition().key();
        ValueDecoders factory = new ValueDecoders(map, labels);
        for (int i = 0; i < decoders.length; i++) {
            WireColumn wire = wireColumns.get(i);
            included[i] = i < columns.size() && includedColumns.contains(columns.get(i));
            decoders[i] = included[i]
                    ? factory.decoder(wire, columns.get(i), layout.charsets().get(i), key.contains(i))
                    : ValueDecoders.skipper(wire);
        }
    }

    public TableSchema schema() {
        return schema;
    }

    /**
     * Encodes a record for each row of an event.
     *
     * @param offset the event's start offset in its file
     * @param records receives the writer's buffer after each record
     */
    public void decode(Event event, long offset, RecordWriter writer, Consumer<ByteWriter> records) {
        RowsEvent images = RowsEvent.of(event, decoders.length);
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
            if (!image.isPresent(i)) {
                if (included[i]) {
                    cells.absent();
                }
            } else if (!RowsEvent.isSet(data, nulls, present++)) {
                decoders[i].decode(in, cells);
            } else if (included[i]) {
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
                if (!image.isPresent(i) || RowsEvent.isSet(in.array(), nulls, present++)) {
                    if (included[i] && image.isPresent(i)) {
                        cells.sqlNull();
                    } else if (included[i]) {
                        cells.absent();
                    }
                } else if (after && included[i] && partial.isEdited(i)) {
                    partial.decode(i, in, cells);
                } else {
                    if (!after) {
                        partial.rememberBefore(i, in);
                    }
                    decoders[i].decode(in, cells);
                }
            }
        }
    }
}
