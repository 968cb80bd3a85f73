package dev.cistern.binlog.row;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.TableId;
import dev.cistern.api.model.Temporal;
import dev.cistern.binlog.event.Zlib;
import dev.cistern.binlog.table.TableMap;
import dev.cistern.binlog.table.WireColumn;
import dev.cistern.mysql.charset.MySqlCharset;
import dev.cistern.mysql.charset.Transcoder;
import dev.cistern.mysql.sql.MariaDbType;

/** Builds the decoders for one table's columns. They share scratch buffers, so only one thread may use them. */
final class ValueDecoders {
    private final TableId table;
    private final boolean mySql5;
    private final RowDecoder.LabelResolver labels;
    private final ByteWriter scratch = new ByteWriter(64);
    private final Temporal temporal = new Temporal();

    ValueDecoders(TableMap map, RowDecoder.LabelResolver labels) {
        table = map.table();
        mySql5 = map.format().isMySql5();
        this.labels = labels;
    }

    /** Returns a decoder that skips a value and writes nothing. */
    static ValueDecoder skipper(WireColumn wire) {
        int prefix = prefixBytes(wire);
        int fixed = fixedBytes(wire);
        return (in, out) -> in.skip(fixed + (int) in.littleEndian(prefix));
    }

    ValueDecoder decoder(WireColumn wire, Column column, MySqlCharset charset, boolean inKey) {
        int prefix = prefixBytes(wire);
        int width = fixedBytes(wire);
        int scale = wire.scale();
        return switch (wire.type()) {
            case TINY, SHORT, INT24, LONG, LONGLONG ->
                column.type() == LogicalType.UNSIGNED
                        ? (in, out) -> out.integer(in.littleEndian(width))
                        : (in, out) -> out.integer(in.signedLittleEndian(width));
            case FLOAT -> (in, out) -> out.float32(Float.intBitsToFloat((int) in.littleEndian(4)));
            case DOUBLE -> (in, out) -> out.float64(Double.longBitsToDouble(in.littleEndian(8)));
            case DECIMAL -> (in, out) -> out.bytes(PackedDecimals.format(in, wire.size(), scale, scratch.clear()));
            case BIT -> (in, out) -> out.integer(in.bigEndian(width));
            case YEAR ->
                (in, out) -> {
                    int year = in.u8();
                    out.integer(year == 0 ? 0 : 1900 + year);
                };
            case DATE -> (in, out) -> out.temporal(PackedTemporals.date(in, temporal));
            case TIME -> (in, out) -> out.temporal(PackedTemporals.time(in, scale, temporal));
            case DATETIME -> (in, out) -> out.temporal(PackedTemporals.dateTime(in, scale, temporal));
            case TIMESTAMP ->
                (in, out) -> out.temporal(PackedTemporals.timestamp(in.bigEndian(4), in, scale, temporal));
            case OLD_TIME -> (in, out) -> out.temporal(PackedTemporals.oldTime(in, scale, temporal));
            case OLD_DATETIME -> (in, out) -> out.temporal(PackedTemporals.oldDateTime(in, scale, temporal));
            case OLD_TIMESTAMP -> (in, out) -> out.temporal(PackedTemporals.oldTimestamp(in, scale, temporal));
            case CHAR ->
                charset == MySqlCharset.BINARY
                        ? binaryDecoder(prefix, wire.size(), column)
                        : textDecoder(prefix, column, charset, inKey);
            case VARCHAR, BLOB ->
                wire.compressed() ? compressedDecoder(prefix, charset) : textDecoder(prefix, column, charset, inKey);
            case VECTOR, GEOMETRY -> textDecoder(prefix, column, MySqlCharset.BINARY, inKey);
            case JSON ->
                (in, out) -> writeAndClear(
                        BinaryJson.format(in.slice((int) in.littleEndian(prefix)), mySql5, scratch.clear()), out);
            case ENUM -> enumDecoder(width, new LabelCache(column, labels));
            case SET -> setDecoder(width, new LabelCache(column, labels));
        };
    }

    private ValueDecoder textDecoder(int prefix, Column column, MySqlCharset charset, boolean inKey) {
        if (charset.needsNoTranscoding()) {
            return (in, out) -> {
                int length = (int) in.littleEndian(prefix);
                out.bytes(in.array(), in.skip(length), length);
            };
        }
        Transcoder transcoder = inKey ? charset.transcoder().forKeys() : charset.transcoder();
        return (in, out) -> {
            int length = (int) in.littleEndian(prefix);
            try {
                transcoder.transcode(in.array(), in.skip(length), length, scratch.clear());
            } catch (CisternException e) {
                throw e.at("Column " + table + "." + column.name());
            }
            writeAndClear(scratch, out);
        };
    }

    /** Clears the scratch buffer after use. Otherwise each table would retain its last value, however large. */
    private static void writeAndClear(ByteWriter value, CellWriter out) {
        out.bytes(value);
        value.clear();
    }

    /** Decodes a MariaDB COMPRESSED column. A value that is stored uncompressed starts with a zero byte. */
    private ValueDecoder compressedDecoder(int prefix, MySqlCharset charset) {
        Transcoder transcoder = charset.needsNoTranscoding()
                ? (text, offset, length, utf8) -> utf8.put(text, offset, length)
                : charset.transcoder();
        return (in, out) -> {
            ByteReader stored = in.slice((int) in.littleEndian(prefix));
            ByteReader inflated = !stored.hasRemaining() || stored.take('\0') ? stored : Zlib.inflate(stored);
            transcoder.transcode(inflated.array(), inflated.position(), inflated.remaining(), scratch.clear());
            writeAndClear(scratch, out);
        };
    }

    /** Decodes a BINARY(n) column, and restores the trailing zero bytes that the binlog omits. */
    private ValueDecoder binaryDecoder(int prefix, int size, Column column) {
        byte[] zeros = new byte[size];
        MariaDbType mariaDbType = MariaDbType.named(column.declaredType()).orElse(null);
        return (in, out) -> {
            int length = (int) in.littleEndian(prefix);
            scratch.clear().put(in.array(), in.skip(length), length).put(zeros, 0, size - length);
            if (mariaDbType == null) {
                out.bytes(scratch);
            } else {
                out.text(mariaDbType.format(new ByteReader(scratch.array(), 0, size)));
            }
        };
    }

    private ValueDecoder enumDecoder(int width, LabelCache members) {
        return (in, out) -> {
            int position = (int) in.littleEndian(width);
            // Index 0 is the empty string, which the server stores for an invalid value when strict mode is off.
            out.bytes(position == 0 ? scratch.clear() : scratch.clear().put(members.label(position - 1)));
        };
    }

    private ValueDecoder setDecoder(int width, LabelCache members) {
        return (in, out) -> {
            scratch.clear();
            for (long mask = in.littleEndian(width); mask != 0; mask &= mask - 1) {
                if (scratch.size() > 0) {
                    scratch.put(',');
                }
                scratch.put(members.label(Long.numberOfTrailingZeros(mask)));
            }
            out.bytes(scratch);
        };
    }

    /** The size of a value's length prefix, or 0 if values have a fixed size. */
    static int prefixBytes(WireColumn wire) {
        return switch (wire.type()) {
            case CHAR, VARCHAR -> wire.size() > 255 ? 2 : 1;
            case BLOB, VECTOR, JSON, GEOMETRY -> wire.size();
            default -> 0;
        };
    }

    /** The size of a value, or 0 if values have a length prefix. */
    static int fixedBytes(WireColumn wire) {
        return switch (wire.type()) {
            case TINY, YEAR -> 1;
            case SHORT -> 2;
            case INT24, DATE -> 3;
            case LONG, FLOAT -> 4;
            case LONGLONG, DOUBLE -> 8;
            case OLD_TIME -> PackedTemporals.oldTimeBytes(wire.scale());
            case OLD_DATETIME -> PackedTemporals.oldDateTimeBytes(wire.scale());
            case DECIMAL -> PackedDecimals.sizeBytes(wire.size(), wire.scale());
            case BIT -> (wire.size() + 7) / 8;
            case TIME -> 3 + PackedTemporals.fractionBytes(wire.scale());
            case TIMESTAMP, OLD_TIMESTAMP -> 4 + PackedTemporals.fractionBytes(wire.scale());
            case DATETIME -> 5 + PackedTemporals.fractionBytes(wire.scale());
            case ENUM, SET -> wire.size();
            default -> 0;
        };
    }
}
