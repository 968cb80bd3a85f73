package dev.cistern.binlog.table;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.binlog.event.PackedInteger;
import dev.cistern.mysql.charset.MySqlCharset;
import dev.cistern.mysql.sql.WireType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The optional metadata of a table map, by column index. {@code binlog_row_metadata=MINIMAL} gives signedness,
 * character sets and geometry types. {@code FULL} adds column names, labels and the primary key. MySQL 5.7 logs none of
 * this.
 */
public final class OptionalMetadata {
    private static final int SIGNEDNESS = 1;
    private static final int DEFAULT_CHARSET = 2;
    private static final int COLUMN_CHARSETS = 3;
    private static final int NAMES = 4;
    private static final int SET_LABELS = 5;
    private static final int ENUM_LABELS = 6;
    private static final int GEOMETRY_TYPES = 7;
    private static final int KEY = 8;
    private static final int KEY_WITH_PREFIXES = 9;
    private static final int LABEL_DEFAULT_CHARSET = 10;
    private static final int LABEL_CHARSETS = 11;

    final Map<Integer, Boolean> unsigned = new HashMap<>();
    final Map<Integer, MySqlCharset> charsets = new HashMap<>();
    final Map<Integer, Integer> geometryTypes = new HashMap<>();
    final Map<Integer, List<byte[]>> labels = new HashMap<>();
    final List<String> names = new ArrayList<>();
    final List<Integer> key = new ArrayList<>();

    private final List<WireColumn> columns;
    private final boolean mariaDb;

    OptionalMetadata(List<WireColumn> columns, ByteReader in, boolean mariaDb) {
        this.columns = columns;
        this.mariaDb = mariaDb;
        while (in.hasRemaining()) {
            read(in.u8(), in.slice(PackedInteger.read(in)));
        }
    }

    boolean isFull() {
        return names.size() == columns.size();
    }

    private void read(int field, ByteReader in) {
        switch (field) {
            case SIGNEDNESS -> readSignedness(in);
            case DEFAULT_CHARSET -> readDefaultCharset(indexesOf(type -> type.hasCharset(mariaDb)), in);
            case LABEL_DEFAULT_CHARSET -> readDefaultCharset(indexesOf(WireType::hasLabels), in);
            case COLUMN_CHARSETS ->
                indexesOf(type -> type.hasCharset(mariaDb)).forEach(i -> charsets.put(i, charset(in)));
            case LABEL_CHARSETS -> indexesOf(WireType::hasLabels).forEach(i -> charsets.put(i, charset(in)));
            case NAMES -> columns.forEach(column -> names.add(in.utf8(PackedInteger.read(in))));
            case SET_LABELS -> indexesOf(WireType.SET::equals).forEach(i -> labels.put(i, readLabels(in)));
            case ENUM_LABELS -> indexesOf(WireType.ENUM::equals).forEach(i -> labels.put(i, readLabels(in)));
            case GEOMETRY_TYPES ->
                indexesOf(WireType.GEOMETRY::equals).forEach(i -> geometryTypes.put(i, PackedInteger.read(in)));
            case KEY, KEY_WITH_PREFIXES -> {
                while (in.hasRemaining()) {
                    key.add(PackedInteger.read(in));
                    if (field == KEY_WITH_PREFIXES) {
                        PackedInteger.read(in);
                    }
                }
            }
            default -> in.skip(in.remaining());
        }
    }

    private void readSignedness(ByteReader in) {
        List<Integer> numeric = indexesOf(WireType::hasSignedness);
        byte[] bits = in.bytes(in.remaining());
        for (int i = 0; i < numeric.size(); i++) {
            unsigned.put(numeric.get(i), (bits[i / 8] & (0x80 >> (i % 8))) != 0);
        }
    }

    /**
     * Reads the most common character set, and then the exceptions, which are identified by their index in
     * {@code indexes}.
     */
    private void readDefaultCharset(List<Integer> indexes, ByteReader in) {
        MySqlCharset defaultCharset = charset(in);
        indexes.forEach(i -> charsets.put(i, defaultCharset));
        while (in.hasRemaining()) {
            charsets.put(indexes.get(PackedInteger.read(in)), charset(in));
        }
    }

    private List<Integer> indexesOf(Predicate<WireType> kind) {
        return IntStream.range(0, columns.size())
                .filter(i -> kind.test(columns.get(i).type()))
                .boxed()
                .toList();
    }

    private static MySqlCharset charset(ByteReader in) {
        return MySqlCharset.ofCollation(PackedInteger.read(in));
    }

    private static List<byte[]> readLabels(ByteReader in) {
        List<byte[]> list = new ArrayList<>();
        for (int left = PackedInteger.read(in); left > 0; left--) {
            list.add(in.bytes(PackedInteger.read(in)));
        }
        return list;
    }
}
