package dev.cistern.inspector.literal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Temporal;
import dev.cistern.binlog.event.Zlib;
import dev.cistern.binlog.literal.SqlLiterals;
import dev.cistern.binlog.row.JsonEdits;
import dev.cistern.binlog.row.JsonValue;
import dev.cistern.binlog.row.PackedDecimals;
import dev.cistern.binlog.row.PackedTemporals;
import dev.cistern.binlog.row.RowScanner;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.TableMap;
import dev.cistern.binlog.table.WireColumn;
import dev.cistern.mysql.charset.MySqlCharset;
import dev.cistern.mysql.sql.WireType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the logged values of one table as SQL literals that store the same bytes again. Where text would not be exact,
 * it writes hex, or the number of an ENUM or SET value. Not thread-safe.
 *
 * <p>The literals assume a connection in utf8mb4 and UTC, with backslash escapes and without strict mode.
 */
public final class RowLiterals {
    private final TableMap map;
    private final RowScanner rows;
    private final @Nullable TableLayout layout;
    private final List<MySqlCharset> charsets;
    private final boolean[] unsigned;
    private final List<List<String>> labels;
    private final ByteWriter scratch = new ByteWriter(64);
    private final Temporal temporal = new Temporal();
    private final JsonLiterals json = new JsonLiterals();

    /** Without a layout, an integer is written as signed unless the table map marks it as unsigned. */
    public RowLiterals(TableMap map, RowScanner rows, @Nullable TableLayout layout) {
        this.map = map;
        this.rows = rows;
        this.layout = layout;
        int count = layout == null ? map.columns().size() : layout.charsets().size();
        charsets = layout != null
                ? layout.charsets()
                : IntStream.range(0, count).mapToObj(map::charsetOf).toList();
        unsigned = new boolean[count];
        labels = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Column column =
                    layout == null ? null : layout.definition().columns().get(i);
            unsigned[i] = column == null ? map.isUnsigned(i) : column.type() == LogicalType.UNSIGNED;
            labels.add(column != null && areUnambiguous(column.labels()) ? column.labels() : List.of());
        }
    }

    /** The number of visible columns. MariaDB may log hidden columns after them. */
    public int columnCount() {
        return unsigned.length;
    }

    /**
     * Writes the value of a column that the image holds. Returns false if no SQL literal can recreate the value, in
     * which case the output is fit only for display.
     */
    public boolean write(int column, RowScanner.RowImage image, ByteWriter out) {
        if (image.isNull(column)) {
            out.putUtf8("NULL");
            return true;
        }
        WireColumn wire = map.columns().get(column);
        ByteReader in = image.value(column);
        switch (wire.type()) {
            case TINY, SHORT, INT24, LONG, LONGLONG -> {
                if (unsigned[column]) {
                    putUnsigned(in.littleEndian(in.remaining()), out);
                } else {
                    out.putDecimal(in.signedLittleEndian(in.remaining()));
                }
            }
            case FLOAT -> SqlLiterals.putFloat(Float.intBitsToFloat((int) in.littleEndian(4)), out);
            case DOUBLE -> SqlLiterals.putDouble(Double.longBitsToDouble(in.littleEndian(8)), out);
            case DECIMAL -> PackedDecimals.format(in, wire.size(), wire.scale(), out);
            case BIT -> putUnsigned(in.bigEndian(in.remaining()), out);
            case YEAR -> out.putDecimal(in.isAt('\0') ? 0 : 1900 + in.u8());
            case DATE -> SqlLiterals.putTemporal(PackedTemporals.date(in, temporal), LogicalType.DATE, out);
            case TIME ->
                SqlLiterals.putTemporal(PackedTemporals.time(in, wire.scale(), temporal), LogicalType.TIME, out);
            case OLD_TIME ->
                SqlLiterals.putTemporal(PackedTemporals.oldTime(in, wire.scale(), temporal), LogicalType.TIME, out);
            case DATETIME -> putDateTime(PackedTemporals.dateTime(in, wire.scale(), temporal), out);
            case OLD_DATETIME -> putDateTime(PackedTemporals.oldDateTime(in, wire.scale(), temporal), out);
            case TIMESTAMP -> putDateTime(PackedTemporals.timestamp(in.bigEndian(4), in, wire.scale(), temporal), out);
            case OLD_TIMESTAMP -> putDateTime(PackedTemporals.oldTimestamp(in, wire.scale(), temporal), out);
            case CHAR, VARCHAR, BLOB -> putString(storedBytes(column, in), charsets.get(column), out);
            case VECTOR, GEOMETRY -> SqlLiterals.putHex(in, out);
            case ENUM, SET -> putMembers(wire.type(), in.littleEndian(in.remaining()), labels.get(column), out);
            case JSON -> {
                return putJson(column, image, in, out);
            }
        }
        return true;
    }

    /**
     * Writes a condition that matches exactly this value, even where a plain {@code =} would ignore case or padding, or
     * would round. The result has the same meaning as that of {@link #write}.
     */
    public boolean writeExactMatch(byte[] name, int column, RowScanner.RowImage image, ByteWriter out) {
        if (image.isNull(column)) {
            out.put(name).putUtf8(" IS NULL");
            return true;
        }
        switch (map.columns().get(column).type()) {
            case CHAR, VARCHAR, BLOB, VECTOR, GEOMETRY -> {
                out.putUtf8("CAST(").put(name).putUtf8(" AS BINARY) = ");
                putSameBytes(storedBytes(column, image.value(column)), charsets.get(column), out);
            }
            case FLOAT ->
                SqlLiterals.putDouble(
                        Float.intBitsToFloat((int) image.value(column).littleEndian(4)),
                        out.put(name).putUtf8(" = "));
            default -> {
                return write(column, image, out.put(name).putUtf8(" = "));
            }
        }
        return true;
    }

    /**
     * Whether labels can safely stand for their members. The server treats labels that differ only in case or accents
     * as equal, and a question mark may be a character that the catalogue could not print.
     */
    private static boolean areUnambiguous(List<String> labels) {
        Set<String> seen = new HashSet<>();
        return labels.stream()
                .allMatch(label -> label.matches("[ -~&&[^?]]+") && seen.add(label.toLowerCase(Locale.ROOT)));
    }

    /**
     * Returns a string as the table stores it: decompressed, and with the trailing zeros that the binlog drops from a
     * BINARY(n).
     */
    private ByteReader storedBytes(int column, ByteReader in) {
        WireColumn wire = map.columns().get(column);
        if (wire.compressed()) {
            return !in.hasRemaining() || in.take('\0') ? in : Zlib.inflate(in);
        }
        return wire.type() == WireType.CHAR && charsets.get(column) == MySqlCharset.BINARY
                ? new ByteReader(Arrays.copyOf(in.bytes(in.remaining()), wire.size()))
                : in;
    }

    /** Writes a value to assign to a column. Latin-1 converts back without loss, so it is written as readable UTF-8. */
    private void putString(ByteReader bytes, MySqlCharset charset, ByteWriter out) {
        if (charset != MySqlCharset.LATIN1 || !SqlLiterals.tryQuoteUtf8(toUtf8(bytes, charset), out)) {
            putSameBytes(bytes, charset, out);
        }
    }

    /** Writes a literal that consists of exactly these bytes: quoted where that is safe, and in hex otherwise. */
    private void putSameBytes(ByteReader bytes, MySqlCharset charset, ByteWriter out) {
        boolean quoted = switch (charset) {
            case UTF8MB3, UTF8MB4 -> SqlLiterals.tryQuoteUtf8(bytes, out);
            case BINARY, UCS2, UTF16, UTF16LE, UTF32, SWE7, SJIS, UJIS -> false;
            // Without a layout the text is only displayed, so UTF-8 is a fair guess. Text that will be executed must be
            // ASCII without zero bytes, which would suggest UTF-16 or UTF-32.
            case UNKNOWN ->
                layout == null
                        ? SqlLiterals.tryQuoteUtf8(bytes, out)
                        : isPlainAscii(bytes) && SqlLiterals.tryQuoteAscii(bytes, out);
            default -> SqlLiterals.tryQuoteAscii(bytes, out);
        };
        if (!quoted) {
            SqlLiterals.putHex(bytes, out);
        }
    }

    private static boolean isPlainAscii(ByteReader bytes) {
        return IntStream.range(bytes.position(), bytes.position() + bytes.remaining())
                .allMatch(i -> bytes.array()[i] > 0);
    }

    private ByteReader toUtf8(ByteReader bytes, MySqlCharset charset) {
        charset.transcoder().transcode(bytes.array(), bytes.position(), bytes.remaining(), scratch.clear());
        return new ByteReader(scratch.array(), 0, scratch.size());
    }

    private boolean putJson(int column, RowScanner.RowImage image, ByteReader in, ByteWriter out) {
        int size = in.remaining();
        if (!image.isPartialJson(column)) {
            return json.write(JsonValue.ofDocument(in), size, out);
        }
        if (!rows.before().isPresent(column) || rows.before().isNull(column)) {
            out.putUtf8(size == 0 ? "(unchanged)" : "(edits to a document that is not logged)");
            return false;
        }
        ByteReader before = rows.before().value(column);
        long bytes = (long) size + before.remaining();
        return json.write(JsonEdits.apply(before, in), bytes, out);
    }

    private static void putMembers(WireType type, long value, List<String> labels, ByteWriter out) {
        boolean named = type == WireType.ENUM
                ? value > 0 && value <= labels.size()
                : !labels.isEmpty() && Long.SIZE - Long.numberOfLeadingZeros(value) <= labels.size();
        if (!named) {
            // The server compares a SET as a signed number.
            out.putDecimal(value);
            return;
        }
        String text = type == WireType.ENUM
                ? labels.get((int) value - 1)
                : BitSet.valueOf(new long[] {value}).stream()
                        .mapToObj(labels::get)
                        .collect(Collectors.joining(","));
        SqlLiterals.putUtf8(new ByteReader(text.getBytes(UTF_8)), out);
    }

    private static void putDateTime(Temporal value, ByteWriter out) {
        SqlLiterals.putTemporal(value, LogicalType.DATETIME, out);
    }

    private static void putUnsigned(long value, ByteWriter out) {
        if (value < 0) {
            out.putUtf8(Long.toUnsignedString(value));
        } else {
            out.putDecimal(value);
        }
    }
}
