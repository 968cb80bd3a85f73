package dev.cistern.rows.table;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Converts a row to its table's next definition. Immutable.
 *
 * @param sources for each new column, the index of the old column that has its value, or -1
 * @param fill one cell for each new column, which is used where there is no source
 */
@SuppressWarnings("ArrayRecordComponent") // Mappings are never compared or hashed.
public record ColumnMapping(List<Integer> sources, byte[] fill) {
    Row apply(Row old) {
        ByteWriter out = new ByteWriter();
        CellWriter cells = new CellWriter(out);
        Row filled = Row.of(fill);
        for (int column = 0; column < sources.size(); column++) {
            int source = sources.get(column);
            cells.copy(source < 0 ? filled : old, source < 0 ? column : source);
        }
        return Row.of(out.toByteArray());
    }

    /** Whether converted rows have the values that identify them. Without a key, that is all of them. */
    public boolean knowsKeysOf(TableDefinition next) {
        if (!next.key().isEmpty()) {
            return next.key().stream().allMatch(column -> sources.get(column) >= 0);
        }
        Row filled = Row.of(fill);
        return IntStream.range(0, sources.size())
                .allMatch(column -> sources.get(column) >= 0 || filled.isKnown(column));
    }

    boolean isIdentityFor(TableDefinition old) {
        return sources.equals(IntStream.range(0, old.columns().size()).boxed().toList());
    }

    void encode(ByteWriter out) {
        out.putVarLong(sources.size());
        sources.forEach(out::putSignedVarLong);
        out.putSized(fill);
    }

    static ColumnMapping decode(ByteReader in) {
        return new ColumnMapping(
                Stream.generate(() -> (int) in.signedVarLong())
                        .limit(in.varInt())
                        .toList(),
                in.sized());
    }
}
