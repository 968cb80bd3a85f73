package dev.cistern.reader.db2.decode;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.CellWriter;
import dev.cistern.reader.db2.schema.Db2Column;
import dev.cistern.reader.db2.schema.Db2Table;
import dev.cistern.reader.db2.schema.Db2TableChecks;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.Predicate;

/** Decodes the images of one version of one table. */
public final class Db2RowDecoder {
    private final Db2Table table;
    private final int[] offsets;
    private final List<Optional<Db2ValueDecoders.Decoder>> decoders;

    /** The predicate says which columns are wanted. */
    public Db2RowDecoder(Db2Table table, Predicate<String> wanted) {
        this.table = table;
        Db2TableChecks.ofColumns(table, wanted).ifPresent(why -> {
            throw CisternException.fatal(why, "Leave the table out with exclude, or the column with exclude.columns");
        });
        List<Db2Column> columns = table.columns();
        offsets = new int[columns.size() + 1];
        for (int i = 0; i < columns.size(); i++) {
            offsets[i + 1] =
                    offsets[i] + columns.get(i).width() + (columns.get(i).nullable() ? 1 : 0);
        }
        decoders = columns.stream()
                .map(column -> Optional.of(column)
                        .filter(one -> wanted.test(one.name()))
                        .map(Db2ValueDecoders::of))
                .toList();
    }

    /** How many columns an image has. One that is older than an added column has fewer than the table. */
    public int columnsIn(RowImage image) {
        if (image.compressesValues()) {
            throw CisternException.fatal(
                    "The row has VALUE COMPRESSION",
                    "Leave the table out with exclude, or deactivate that, reorganize it and go on after a gap with cdc:reposition to now");
        }
        int count = Arrays.binarySearch(offsets, image.fixedLength());
        if (count <= 0) {
            throw misfit("The row does not fit the table's " + table.columns().size() + " known columns");
        }
        return count;
    }

    /**
     * Writes a cell for each wanted one of the first columns.
     *
     * @param lacking takes the index of a column whose value is not in the image, and must write its cell
     * @param written takes the index of any other once its cell is written
     */
    public void write(RowImage image, int count, CellWriter cells, IntConsumer lacking, IntConsumer written) {
        int present = columnsIn(image);
        for (int i = 0; i < count; i++) {
            if (decoders.get(i).isEmpty()) {
                continue;
            }
            if (i < present && write(image, i, cells)) {
                written.accept(i);
            } else {
                lacking.accept(i);
            }
        }
    }

    /** Writes one wanted column, and says whether its value is in the image. */
    boolean write(RowImage image, int index, CellWriter cells) {
        Db2Column column = table.columns().get(index);
        try {
            if (column.nullable()
                    && Objects.checkIndex(image.at(offsets[index + 1] - 1, 1).u8(), 2) == 1) {
                cells.sqlNull();
                return true;
            }
            return decoders.get(index).orElseThrow().write(image.at(offsets[index], column.width()), image, cells);
        } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
            throw misfit("The bytes of " + column.name() + " are no " + column.typeName())
                    .because(e);
        }
    }

    private static CisternException misfit(String reason) {
        return CisternException.fatal(
                reason,
                "The table may have been altered again before capture got here. Go on after a gap with cdc:reposition to now, or exclude it");
    }
}
