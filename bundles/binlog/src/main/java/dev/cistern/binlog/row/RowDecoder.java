package dev.cistern.binlog.row;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableSchema;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventParser;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.table.PackedInteger;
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

    /** The schema holds the layout's columns, or some of them; the others are skipped without being decoded. */
    public RowDecoder(TableMap map, TableLayout layout, TableSchema schema, Labels labels) {
        this.schema = schema;
        List<Column> columns = layout.definition().columns();
        decoders = new ValueDecoder[columns.size()];
        kept = new boolean[columns.size()];
        Set<Column> wanted = Set.copyOf(schema.columns());
        ValueDecoders compiler = new ValueDecoders(labels);
        for (int i = 0; i < decoders.length; i++) {
            WireColumn wire = map.columns().get(i);
            kept[i] = wanted.contains(columns.get(i));
            try {
                decoders[i] = kept[i]
                        ? compiler.decoder(
                                wire, columns.get(i), layout.charsets().get(i))
                        : ValueDecoders.skipper(wire);
            } catch (CisternException e) {
                throw e.at("Column " + map.table() + "." + columns.get(i).name());
            }
        }
    }

    /**
     * Encodes a record for each row of an event.
     *
     * @param event with its body read up to the end of the table number
     * @param offset where the event starts in its file
     * @param records given the writer's buffer after each record
     */
    public void decode(Event event, long offset, RecordWriter writer, Consumer<ByteWriter> records) {
        Op op = opOf(event.type());
        ByteReader in = event.body();
        in.skip(2);
        if (event.type().compareTo(EventType.WRITE_ROWS) >= 0) {
            in.skip((int) in.littleEndian(2) - 2);
        }
        if (PackedInteger.read(in) != decoders.length) {
            throw EventParser.damaged("it does not have as many columns as its table map");
        }
        Image first = new Image(in);
        Image second = op == Op.UPDATE ? new Image(in) : null;
        // An insert of only defaults under a minimal row image is a row of no bytes.
        int row = 0;
        do {
            int start = in.position();
            writer.start(op, schema).field(Field.LOG_OFFSET, offset);
            if (row++ > 0) {
                writer.field(Field.ROW_INDEX, row - 1);
            }
            CellWriter cells = writer.images();
            first.decode(in, cells);
            if (second != null) {
                second.decode(in, cells);
            }
            if (in.position() == start && in.hasRemaining()) {
                throw EventParser.damaged("its rows have no columns");
            }
            records.accept(writer.encoded());
        } while (in.hasRemaining());
    }

    private static Op opOf(EventType type) {
        return switch (type) {
            case WRITE_ROWS, WRITE_ROWS_V1 -> Op.INSERT;
            case UPDATE_ROWS, UPDATE_ROWS_V1 -> Op.UPDATE;
            case DELETE_ROWS, DELETE_ROWS_V1 -> Op.DELETE;
            default -> throw new IllegalArgumentException(type + " holds no plain rows");
        };
    }

    private static boolean isSet(byte[] data, int bitmap, int bit) {
        return (data[bitmap + (bit >> 3)] & (1 << (bit & 7))) != 0;
    }

    /** Which columns one side of an event's rows holds. Its null bitmap counts only those. */
    private final class Image {
        private final int presence;
        private final int nullBytes;

        Image(ByteReader in) {
            presence = in.skip((decoders.length + 7) / 8);
            int present = 0;
            for (int i = 0; i < decoders.length; i++) {
                present += isSet(in.array(), presence, i) ? 1 : 0;
            }
            nullBytes = (present + 7) / 8;
        }

        void decode(ByteReader in, CellWriter cells) {
            byte[] data = in.array();
            int nulls = in.skip(nullBytes);
            int present = 0;
            for (int i = 0; i < decoders.length; i++) {
                if (!isSet(data, presence, i)) {
                    if (kept[i]) {
                        cells.absent();
                    }
                } else if (!isSet(data, nulls, present++)) {
                    decoders[i].decode(in, cells);
                } else if (kept[i]) {
                    cells.sqlNull();
                }
            }
        }
    }
}
