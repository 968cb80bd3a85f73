package dev.cistern.binlog.table;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.TableId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The event that tells the row events after it which table they change and how its columns are laid out. */
public record TableMap(TableId table, List<WireColumn> columns, OptionalMetadata metadata) {
    private static final int NUMBER_BYTES = 6;

    /** The number by which row events refer to a map; it reads the same from both. It holds for one statement. */
    public static long tableNumber(ByteReader body) {
        return body.littleEndian(NUMBER_BYTES);
    }

    /** Reads what follows the number, as far as is needed to filter. */
    public static TableId tableName(ByteReader body) {
        body.skip(2);
        return TableId.of(name(body), name(body));
    }

    /** Reads what follows the name. */
    public static TableMap read(TableId table, ByteReader body) {
        byte[] codes = body.bytes(PackedInteger.read(body));
        ByteReader metadata = body.slice(PackedInteger.read(body));
        BitSet nullable = BitSet.valueOf(body.bytes((codes.length + 7) / 8));
        List<WireColumn> columns = new ArrayList<>();
        for (int i = 0; i < codes.length; i++) {
            columns.add(WireColumn.read(WireType.of(codes[i] & 0xFF), metadata, nullable.get(i)));
        }
        return new TableMap(table, List.copyOf(columns), new OptionalMetadata(columns, body));
    }

    private static String name(ByteReader body) {
        String name = body.utf8(body.u8());
        body.skip(1);
        return name;
    }
}
