package dev.cistern.reader.db2.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Temporal;
import dev.cistern.reader.db2.schema.Db2Column;
import java.nio.charset.Charset;
import java.util.Objects;
import java.util.function.BiConsumer;

/**
 * Creates the value decoder for each column type. On invalid bytes a decoder throws {@link IllegalArgumentException} or
 * {@link IndexOutOfBoundsException}.
 */
final class Db2ValueDecoders {
    /** Writes the value of a column that is not null. */
    interface Decoder {
        /** Writes nothing and returns false if the value is not in the image. */
        boolean write(ByteReader field, RowImage image, CellWriter cells);
    }

    private static final int OUT_OF_ROW = 0x8000;
    private static final byte[] INLINE_LOB = {0x69, 0, 0, 0};
    private static final byte[] EMPTY_LOB = {(byte) 0x80};

    private Db2ValueDecoders() {}

    static Decoder of(Db2Column column) {
        Temporal time = new Temporal();
        ByteWriter digits = new ByteWriter();
        return switch (column.type()) {
            case SMALLINT, INTEGER, BIGINT ->
                fixed((in, cells) -> cells.integer(in.signedLittleEndian(in.remaining())));
            case BOOLEAN -> fixed((in, cells) -> cells.integer(Objects.checkIndex(in.u8(), 2)));
            case REAL -> fixed((in, cells) -> cells.float32(Float.intBitsToFloat((int) in.littleEndian(4))));
            case DOUBLE -> fixed((in, cells) -> cells.float64(Double.longBitsToDouble(in.littleEndian(8))));
            case DECIMAL -> fixed((in, cells) -> cells.bytes(decimal(in, column.scale(), digits.clear())));
            case DATE -> fixed((in, cells) -> cells.temporal(date(in, time.clear())));
            case TIME -> fixed((in, cells) -> cells.temporal(time(in, time.clear())));
            case TIMESTAMP ->
                fixed((in, cells) -> {
                    time(in, date(in, time.clear()));
                    cells.temporal(time.fraction(
                            readBcd(in, in.remaining()) / (column.scale() % 2 == 0 ? 1 : 10), column.scale()));
                });
            case CHARACTER, GRAPHIC, BINARY -> fixed(string(column));
            case VARCHAR, VARGRAPHIC, VARBINARY, CLOB, DBCLOB, BLOB ->
                variable(column.type().isLob(), string(column));
            default -> (field, image, cells) -> false;
        };
    }

    private static Decoder fixed(BiConsumer<ByteReader, CellWriter> value) {
        return (field, image, cells) -> {
            value.accept(field, cells);
            return true;
        };
    }

    /** The fixed section holds a two-byte offset and a two-byte length, which locate the value in the image. */
    private static Decoder variable(boolean lob, BiConsumer<ByteReader, CellWriter> value) {
        return (field, image, cells) -> {
            int offset = (int) field.littleEndian(2);
            int length = (int) field.littleEndian(2);
            if ((offset & OUT_OF_ROW) != 0) {
                return false;
            }
            if (length > 0 && offset < image.fixedLength()) {
                throw new IllegalArgumentException("A variable-length value points into the fixed section");
            }
            ByteReader data = image.slice(length == 0 ? 0 : offset, length);
            boolean present = !lob || data.take(INLINE_LOB) || (length == 1 && data.take(EMPTY_LOB));
            if (present) {
                value.accept(data, cells);
            }
            return present;
        };
    }

    private static BiConsumer<ByteReader, CellWriter> string(Db2Column column) {
        Charset charset = column.logicalType() == LogicalType.BINARY
                ? UTF_8
                : column.charset().orElseThrow();
        return charset.equals(UTF_8)
                ? (in, cells) -> cells.bytes(in.array(), in.position(), in.remaining())
                : (in, cells) -> cells.text(new String(in.array(), in.position(), in.remaining(), charset));
    }

    /** Formats a packed decimal, which has one digit per nibble and the sign in the last nibble. */
    private static ByteWriter decimal(ByteReader in, int scale, ByteWriter out) {
        int count = 2 * in.remaining() - 1;
        int sign = Objects.checkIndex(nibble(in, count) - 0xA, 6) + 0xA;
        int first = 0;
        while (first < count && nibble(in, first) == 0) {
            first++;
        }
        if ((sign == 0xB || sign == 0xD) && first < count) {
            out.put('-');
        }
        if (first >= count - scale) {
            out.put('0');
        }
        for (int i = Math.min(first, count - scale); i < count; i++) {
            if (i == count - scale) {
                out.put('.');
            }
            out.put('0' + Objects.checkIndex(nibble(in, i), 10));
        }
        return out;
    }

    private static int nibble(ByteReader in, int index) {
        return in.array()[in.position() + index / 2] >> (index % 2 == 0 ? 4 : 0) & 0xF;
    }

    private static Temporal date(ByteReader in, Temporal target) {
        return target.date((int) readBcd(in, 2), (int) readBcd(in, 1), (int) readBcd(in, 1));
    }

    private static Temporal time(ByteReader in, Temporal target) {
        return target.time(Objects.checkIndex((int) readBcd(in, 1), 25), (int) readBcd(in, 1), (int) readBcd(in, 1));
    }

    private static long readBcd(ByteReader in, int bytes) {
        long value = 0;
        for (int i = 0; i < bytes; i++) {
            int pair = in.u8();
            value = value * 100 + Objects.checkIndex(pair >> 4, 10) * 10L + Objects.checkIndex(pair & 0xF, 10);
        }
        return value;
    }
}
