package dev.cistern.binlog.table;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.model.TableId;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.FormatDescription;
import dev.cistern.binlog.event.PackedInteger;
import dev.cistern.mysql.charset.MySqlCharset;
import dev.cistern.mysql.sql.WireType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The event that tells the row events after it which table they change and how its columns are laid out. */
public record TableMap(TableId table, List<WireColumn> columns, OptionalMetadata metadata, FormatDescription format) {
    /** A map and its row events start with the table's number and two bytes of flags. */
    public static final int HEAD_BYTES = 8;

    private static final int NUMBER_BYTES = 6;

    /** The number by which row events refer to a map; it reads the same from both. It holds for one statement. */
    public static long tableNumber(Event event) {
        return event.bodyStart().littleEndian(NUMBER_BYTES);
    }

    /** Reads as far as is needed to filter. */
    public static TableId tableName(Event event) {
        return tableName(event.body());
    }

    public static TableMap of(Event event) {
        ByteReader body = event.body();
        TableId table = tableName(body);
        byte[] codes = body.bytes(PackedInteger.read(body));
        ByteReader metadata = body.slice(PackedInteger.read(body));
        BitSet nullable = BitSet.valueOf(body.bytes((codes.length + 7) / 8));
        List<WireColumn> columns = new ArrayList<>();
        for (int i = 0; i < codes.length; i++) {
            columns.add(WireColumn.read(codes[i] & 0xFF, metadata, nullable.get(i)));
        }
        return new TableMap(
                table,
                List.copyOf(columns),
                new OptionalMetadata(columns, body, event.format().mariaDb()),
                event.format());
    }

    /** Whether it describes its table without help. MariaDB's old times do not say if they have a fraction. */
    public boolean isFull() {
        return metadata.isFull() && !(format.mariaDb() && hasOldTimes());
    }

    public boolean hasOldTimes() {
        return columns.stream().anyMatch(column -> column.type().isOldTime());
    }

    /** With the digits of MariaDB's old fractional times, which only the table's definition has. */
    public TableMap withScalesOf(TableLayout layout) {
        List<WireColumn> scaled = new ArrayList<>(columns);
        for (int i = 0; i < layout.definition().columns().size(); i++) {
            WireColumn wire = columns.get(i);
            if (wire.type().isOldTime()) {
                scaled.set(
                        i,
                        new WireColumn(
                                wire.type(),
                                0,
                                Math.max(0, layout.definition().columns().get(i).scale()),
                                wire.nullable(),
                                false));
            }
        }
        return new TableMap(table, scaled, metadata, format);
    }

    /** False also where the map does not say. */
    public boolean isUnsigned(int column) {
        return metadata.unsigned.getOrDefault(column, false);
    }

    public MySqlCharset charsetOf(int column) {
        return metadata.charsets.getOrDefault(column, MySqlCharset.UNKNOWN);
    }

    /** How many of its last columns are named as MariaDB's hidden hashes for long unique keys. */
    int hashColumns() {
        int count = 0;
        while (mayEndInHashes(count + 1)
                && metadata.isFull()
                && metadata.names.get(columns.size() - count - 1).startsWith("DB_ROW_HASH_")) {
            count++;
        }
        return count;
    }

    boolean mayEndInHashes(int count) {
        return format.mariaDb()
                && count > 0
                && count < columns.size()
                && columns.stream().skip(columns.size() - count).allMatch(column -> column.type() == WireType.LONGLONG);
    }

    private static TableId tableName(ByteReader body) {
        body.skip(HEAD_BYTES);
        return TableId.of(name(body), name(body));
    }

    private static String name(ByteReader body) {
        String name = body.utf8(body.u8());
        body.skip(1);
        return name;
    }
}
