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

/**
 * Decodes the JSON columns of a partial update event, which logs edits instead of new documents. It holds the state of
 * the current row. Not thread-safe.
 */
final class PartialJson {
    private static final int HAS_EDITS = 1;

    private final List<WireColumn> columns;
    private final TableLayout layout;
    /** For each column, its index among all the table's JSON columns, or -1 if it is not JSON. */
    private final int[] jsonIndexes;

    private final int jsonColumnCount;
    private final @Nullable ByteReader[] beforeDocuments;
    private final ByteWriter scratch = new ByteWriter(64);
    private BitSet edited = new BitSet();

    PartialJson(List<WireColumn> columns, TableLayout layout) {
        this.columns = columns;
        this.layout = layout;
        jsonIndexes = new int[columns.size()];
        int next = 0;
        for (int i = 0; i < jsonIndexes.length; i++) {
            jsonIndexes[i] = columns.get(i).type() == WireType.JSON ? next++ : -1;
        }
        jsonColumnCount = next;
        beforeDocuments = new ByteReader[jsonIndexes.length];
    }

    void startRow() {
        Arrays.fill(beforeDocuments, null);
    }

    /** Remembers a JSON column's document in the before image, without advancing the reader. */
    void rememberBefore(int column, ByteReader in) {
        if (jsonIndexes[column] >= 0) {
            beforeDocuments[column] = readValue(column, new ByteReader(in.array(), in.position(), in.remaining()));
        }
    }

    /** Reads the value options between the before image and the after image. */
    void readOptions(ByteReader in) {
        edited = readEdited(in, jsonColumnCount);
    }

    /** Reads the value options, and returns which JSON columns hold edits, by their index among the JSON columns. */
    static BitSet readEdited(ByteReader in, int jsonColumns) {
        return BitSet.valueOf(in.bytes((PackedInteger.read(in) & HAS_EDITS) == 0 ? 0 : (jsonColumns + 7) / 8));
    }

    boolean isEdited(int column) {
        return jsonIndexes[column] >= 0 && edited.get(jsonIndexes[column]);
    }

    void decode(int column, ByteReader in, CellWriter cells) {
        ByteReader edits = readValue(column, in);
        ByteReader document = beforeDocuments[column];
        if (document != null) {
            cells.bytes(
                    edits.hasRemaining()
                            ? JsonEdits.format(document, edits, scratch.clear())
                            : BinaryJson.format(document, false, scratch.clear()));
        } else if (edits.hasRemaining()) {
            TableDefinition table = layout.definition();
            String name = table.id() + "." + table.columns().get(column).name();
            throw CisternException.fatal(
                    "An update of " + name + " was logged as edits to a document that the log does not hold",
                    "Keep binlog_row_image=FULL wherever binlog_row_value_options=PARTIAL_JSON; to continue, exclude the column");
        } else {
            cells.absent();
        }
    }

    private ByteReader readValue(int column, ByteReader in) {
        return in.slice((int) in.littleEndian(columns.get(column).size()));
    }
}
