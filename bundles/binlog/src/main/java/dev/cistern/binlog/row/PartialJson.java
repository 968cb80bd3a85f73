package dev.cistern.binlog.row;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.binlog.event.PackedInteger;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.WireColumn;
import dev.cistern.mysql.sql.WireType;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JSON columns of an update that logs edits in place of new documents. It is given one row after another. */
final class PartialJson {
    private static final int HAS_EDITS = 1;

    private final List<WireColumn> columns;
    private final TableLayout layout;
    /** Each column's place among the JSON columns, present or not; -1 for the others. */
    private final int[] places;

    private final int count;
    private final @Nullable ByteReader[] before;
    private final ByteWriter scratch = new ByteWriter(64);
    private BitSet edited = new BitSet();

    PartialJson(List<WireColumn> columns, TableLayout layout) {
        this.columns = columns;
        this.layout = layout;
        places = new int[columns.size()];
        int next = 0;
        for (int i = 0; i < places.length; i++) {
            places[i] = columns.get(i).type() == WireType.JSON ? next++ : -1;
        }
        count = next;
        before = new ByteReader[places.length];
    }

    void startRow() {
        Arrays.fill(before, null);
    }

    /** Notes where a value of the before image starts. */
    void remember(int column, ByteReader in) {
        if (places[column] >= 0) {
            before[column] = value(column, new ByteReader(in.array(), in.position(), in.remaining()));
        }
    }

    /** Reads what stands between the two images. */
    void readOptions(ByteReader in) {
        edited = readEdited(in, count);
    }

    /** Which of a table's JSON columns hold edits, by their place among those. */
    static BitSet readEdited(ByteReader in, int jsonColumns) {
        return BitSet.valueOf(in.bytes((PackedInteger.read(in) & HAS_EDITS) == 0 ? 0 : (jsonColumns + 7) / 8));
    }

    boolean isEdited(int column) {
        return places[column] >= 0 && edited.get(places[column]);
    }

    void decode(int column, ByteReader in, CellWriter cells) {
        ByteReader edits = value(column, in);
        ByteReader document = before[column];
        if (document != null) {
            cells.bytes(
                    edits.hasRemaining()
                            ? JsonEdits.format(document, edits, scratch.clear())
                            : BinaryJson.format(document, false, scratch.clear()));
        } else if (edits.hasRemaining()) {
            TableDefinition table = layout.definition();
            throw CisternException.fatal(
                    "An update of " + table.id() + "."
                            + table.columns().get(column).name()
                            + " was logged as edits to a document that the log does not hold",
                    "Keep binlog_row_image=FULL wherever binlog_row_value_options=PARTIAL_JSON; to go on, exclude the column");
        } else {
            cells.absent();
        }
    }

    private ByteReader value(int column, ByteReader in) {
        return in.slice((int) in.littleEndian(columns.get(column).size()));
    }
}
