package dev.cistern.reader.db2.decode;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.CellWriter;
import dev.cistern.reader.db2.schema.Db2Column;
import dev.cistern.reader.db2.schema.Db2Table;
import dev.cistern.reader.db2.schema.Db2TableChecks;
import dev.cistern.support.capture.Messages;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.Predicate;

/** Decodes the row images of one version of one table. Not thread-safe, since its decoders reuse buffers. */
public final class Db2RowDecoder {
    private final Db2Table table;
    /** Each column's offset in the fixed section, then the section's length. A null flag follows a nullable value. */
    private final int[] offsets;

    private final List<Optional<Db2ValueDecoders.Decoder>> decoders = new ArrayList<>();

    /** Creates a decoder for the columns whose names {@code wanted} accepts. */
    public Db2RowDecoder(Db2Table table, Predicate<String> wanted) {
        this.table = table;
        Db2TableChecks.requireReadable(table, wanted);
        List<Db2Column> columns = table.columns();
        offsets = new int[columns.size() + 1];
        for (int i = 0; i < columns.size(); i++) {
            Db2Column column = columns.get(i);
            offsets[i + 1] = offsets[i] + column.fixedBytes() + (column.nullable() ? 1 : 0);
            decoders.add(wanted.test(column.name()) ? Optional.of(Db2ValueDecoders.of(column)) : Optional.empty());
        }
    }

    /** The number of columns in an image. A row that was written before ADD COLUMN has fewer than its table. */
    public int columnCount(RowImage image) {
        if (image.hasValueCompression()) {
            throw CisternException.fatal(
                    "The row has VALUE COMPRESSION",
                    "Add the table to exclude. Or deactivate VALUE COMPRESSION, reorganize the table, and "
                            + Messages.SKIP_AHEAD);
        }
        int count = Arrays.binarySearch(offsets, image.fixedLength());
        if (count <= 0) {
            throw layoutMismatch(
                    "The row does not fit the table's " + table.columns().size() + " known columns");
        }
        return count;
    }

    /**
     * Writes a cell for each wanted column among the first {@code count} columns.
     *
     * @param onMissing receives the index of a column whose value is not in the image, and must write that cell
     * @param onWritten receives the index of every other column, after its cell has been written
     */
    public void write(RowImage image, int count, CellWriter cells, IntConsumer onMissing, IntConsumer onWritten) {
        int present = columnCount(image);
        for (int i = 0; i < count; i++) {
            if (decoders.get(i).isEmpty()) {
                continue;
            }
            if (i < present && write(image, i, cells)) {
                onWritten.accept(i);
            } else {
                onMissing.accept(i);
            }
        }
    }

    /** Writes the cell of one wanted column. Writes nothing and returns false if the value is not in the image. */
    boolean write(RowImage image, int index, CellWriter cells) {
        Db2Column column = table.columns().get(index);
        try {
            if (column.nullable()
                    && Objects.checkIndex(image.slice(offsets[index + 1] - 1, 1).u8(), 2) == 1) {
                cells.sqlNull();
                return true;
            }
            return decoders.get(index)
                    .orElseThrow()
                    .write(image.slice(offsets[index], column.fixedBytes()), image, cells);
        } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
            throw layoutMismatch("The bytes of " + column.name() + " are not a valid " + column.typeName())
                    .because(e);
        }
    }

    private static CisternException layoutMismatch(String reason) {
        return CisternException.fatal(
                reason, "The table may have been altered again before capture got here. " + Messages.EXCLUDE_OR_SKIP);
    }
}
