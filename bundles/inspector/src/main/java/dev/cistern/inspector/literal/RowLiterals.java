package dev.cistern.inspector.literal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Temporal;
import dev.cistern.binlog.event.Zlib;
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
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a table's logged values as SQL that stores the same bytes again. It is meant for a connection in utf8mb4 and UTC,
 * with backslash escapes and without strict mode. Where text cannot be exact, it writes hex or a member's number.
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

    /** Without a layout, a number whose map does not say is shown as signed. */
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
            labels.add(column != null && areUnmistakable(column.labels()) ? column.labels() : List.of());
        }
    }

    /** The columns that a table shows; MariaDB may log hidden ones after them. */
    public int columns() {
        return unsigned.length;
    }

    /** Writes a column that the side holds. Returns false if SQL cannot make that value, and only shows it. */
    public boolean write(int column, RowScanner.Side side, ByteWriter out) {
        if (side.isNull(column)) {
            out.putUtf8("NULL");
            return true;
        }
        WireColumn wire = map.columns().get(column);
        ByteReader in = side.value(column);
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
            case DATE -> putTemporal(PackedTemporals.date(in, temporal), true, false, out);
            case TIME -> putTemporal(PackedTemporals.time(in, wire.scale(), temporal), false, true, out);
            case OLD_TIME -> putTemporal(PackedTemporals.oldTime(in, wire.scale(), temporal), false, true, out);
            case DATETIME -> putTemporal(PackedTemporals.dateTime(in, wire.scale(), temporal), true, true, out);
            case OLD_DATETIME -> putTemporal(PackedTemporals.oldDateTime(in, wire.scale(), temporal), true, true, out);
            case TIMESTAMP ->
                putTemporal(PackedTemporals.timestamp(in.bigEndian(4), in, wire.scale(), temporal), true, true, out);
            case OLD_TIMESTAMP ->
                putTemporal(PackedTemporals.oldTimestamp(in, wire.scale(), temporal), true, true, out);
            case CHAR, VARCHAR, BLOB -> putString(stored(column, in), charsets.get(column), true, out);
            case VECTOR, GEOMETRY -> SqlLiterals.putHex(in, out);
            case ENUM, SET -> putMembers(wire.type(), in.littleEndian(in.remaining()), labels.get(column), out);
            case JSON -> {
                return putJson(column, side, in, out);
            }
        }
        return true;
    }

    /** Writes a condition that only this very value meets, where {@code =} would ignore case or padding, or round. */
    public boolean writeExactMatch(byte[] name, int column, RowScanner.Side side, ByteWriter out) {
        if (side.isNull(column)) {
            out.put(name).putUtf8(" IS NULL");
            return true;
        }
        switch (map.columns().get(column).type()) {
            case CHAR, VARCHAR, BLOB, VECTOR, GEOMETRY ->
                putString(
                        stored(column, side.value(column)),
                        charsets.get(column),
                        false,
                        out.putUtf8("CAST(").put(name).putUtf8(" AS BINARY) = "));
            case FLOAT ->
                SqlLiterals.putDouble(
                        Float.intBitsToFloat((int) side.value(column).littleEndian(4)),
                        out.put(name).putUtf8(" = "));
            default -> {
                return write(column, side, out.put(name).putUtf8(" = "));
            }
        }
        return true;
    }

    /** Labels that differ only in case or accents are one to the server, and printed ones may have lost characters. */
    private static boolean areUnmistakable(List<String> labels) {
        return labels.stream().allMatch(label -> label.matches("[ -~&&[^?]]+"))
                && labels.stream()
                                .map(label -> label.toLowerCase(Locale.ROOT))
                                .distinct()
                                .count()
                        == labels.size();
    }

    /** A string as the table has it: inflated, and with the zeros that the log drops from a BINARY(n). */
    private ByteReader stored(int column, ByteReader in) {
        WireColumn wire = map.columns().get(column);
        if (wire.compressed()) {
            return !in.hasRemaining() || in.take('\0') ? in : Zlib.inflate(in);
        }
        return wire.type() == WireType.CHAR && charsets.get(column) == MySqlCharset.BINARY
                ? new ByteReader(Arrays.copyOf(in.bytes(in.remaining()), wire.size()))
                : in;
    }

    private void putString(ByteReader bytes, MySqlCharset charset, boolean mayConvert, ByteWriter out) {
        boolean quoted = switch (charset) {
            case UTF8MB3, UTF8MB4 -> SqlLiterals.tryQuoted(bytes, true, out);
            case LATIN1 ->
                mayConvert
                        ? SqlLiterals.tryQuoted(inUtf8(bytes, charset), true, out)
                        : SqlLiterals.tryQuoted(bytes, false, out);
            case BINARY, UCS2, UTF16, UTF16LE, UTF32, SWE7, SJIS, UJIS -> false;
            // Text in an unknown set is only shown as UTF-8. To be run it must be ASCII, without the zeros of a wide
            // set.
            case UNKNOWN ->
                layout == null
                        ? SqlLiterals.tryQuoted(bytes, true, out)
                        : isPlainAscii(bytes) && SqlLiterals.tryQuoted(bytes, false, out);
            default -> SqlLiterals.tryQuoted(bytes, false, out);
        };
        if (!quoted) {
            SqlLiterals.putHex(bytes, out);
        }
    }

    private static boolean isPlainAscii(ByteReader bytes) {
        return IntStream.range(bytes.position(), bytes.position() + bytes.remaining())
                .allMatch(i -> bytes.array()[i] > 0);
    }

    private ByteReader inUtf8(ByteReader bytes, MySqlCharset charset) {
        charset.transcoder().transcode(bytes.array(), bytes.position(), bytes.remaining(), scratch.clear());
        return new ByteReader(scratch.array(), 0, scratch.size());
    }

    private boolean putJson(int column, RowScanner.Side side, ByteReader in, ByteWriter out) {
        int size = in.remaining();
        if (!side.isEdited(column)) {
            return json.write(JsonValue.ofDocument(in), size, out);
        }
        if (!rows.before().holds(column) || rows.before().isNull(column)) {
            out.putUtf8(size == 0 ? "(unchanged)" : "(edits to a document that is not logged)");
            return false;
        }
        ByteReader before = rows.before().value(column);
        long bytes = (long) size + before.remaining();
        return json.write(JsonEdits.apply(before, in), bytes, out);
    }

    private static void putMembers(WireType type, long value, List<String> known, ByteWriter out) {
        boolean named = type == WireType.ENUM
                ? value > 0 && value <= known.size()
                : !known.isEmpty() && Long.SIZE - Long.numberOfLeadingZeros(value) <= known.size();
        if (!named) {
            // The server compares a SET as a signed number.
            out.putDecimal(value);
            return;
        }
        String text = type == WireType.ENUM
                ? known.get((int) value - 1)
                : BitSet.valueOf(new long[] {value}).stream()
                        .mapToObj(known::get)
                        .collect(Collectors.joining(","));
        SqlLiterals.putUtf8(new ByteReader(text.getBytes(UTF_8)), out);
    }

    private static void putTemporal(Temporal value, boolean date, boolean time, ByteWriter out) {
        out.put('\'');
        if (date) {
            value.format(LogicalType.DATE, out);
        }
        if (time) {
            value.format(LogicalType.TIME, date ? out.put(' ') : out);
        }
        out.put('\'');
    }

    private static void putUnsigned(long value, ByteWriter out) {
        if (value < 0) {
            out.putUtf8(Long.toUnsignedString(value));
        } else {
            out.putDecimal(value);
        }
    }
}
