package dev.cistern.formats.debezium;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.Row;
import dev.cistern.formats.JsonValues;
import java.math.BigDecimal;
import java.util.List;

/** Encodes decimals as Kafka Connect does: the unscaled value in big-endian two's complement. */
final class ConnectDecimals {
    private static final int MAX_LONG_CHARACTERS = 18;

    private ConnectDecimals() {}

    static ConnectSchema schema(String parameters) {
        return ConnectSchema.BYTES
                .with("name", "\"org.apache.kafka.connect.data.Decimal\"")
                .version(1)
                .with("parameters", "{" + parameters + "}");
    }

    static Encoding fixed(long precision, int scale) {
        ByteWriter bytes = new ByteWriter(Long.BYTES);
        return new Encoding(
                schema("\"scale\":\"" + scale + "\",\"connect.decimal.precision\":\"" + precision + "\""),
                (row, index, out) -> {
                    if (!isFinite(row, index)) {
                        return false;
                    }
                    if (tryPutAsLong(row, index, scale, bytes, out)) {
                        return true;
                    }
                    BigDecimal value = new BigDecimal(row.text(index));
                    boolean fits =
                            value.signum() == 0 || value.stripTrailingZeros().scale() <= scale;
                    if (fits) {
                        putUnscaled(value.setScale(scale), out);
                    }
                    return fits;
                });
    }

    static Encoding variable() {
        ConnectSchema schema = ConnectSchema.struct(
                        "io.debezium.data.VariableScaleDecimal",
                        List.of(ConnectSchema.INT32.required("scale"), ConnectSchema.BYTES.required("value")))
                .version(1)
                .with("doc", "\"Variable scaled decimal\"");
        return new Encoding(schema, (row, index, out) -> {
            if (!isFinite(row, index)) {
                return false;
            }
            BigDecimal stripped = new BigDecimal(row.text(index)).stripTrailingZeros();
            BigDecimal value = stripped.setScale(Math.max(0, stripped.scale()));
            putUnscaled(value, out.putUtf8("{\"scale\":" + value.scale() + ",\"value\":"));
            out.put('}');
            return true;
        });
    }

    static void putUnscaled(BigDecimal value, ByteWriter out) {
        byte[] bytes = value.unscaledValue().toByteArray();
        JsonValues.putBase64(bytes, 0, bytes.length, out);
    }

    /** Tests the last character, because {@code NaN} and {@code Infinity} end in a letter and numbers in a digit. */
    private static boolean isFinite(Row row, int index) {
        return row.array()[row.offset(index) + row.length(index) - 1] <= '9';
    }

    /**
     * The fast path, for a value that fits a long and is written with exactly the column's scale. For any other value,
     * it writes nothing and returns false.
     */
    private static boolean tryPutAsLong(Row row, int index, int scale, ByteWriter bytes, ByteWriter out) {
        byte[] text = row.array();
        int start = row.offset(index);
        int end = start + row.length(index);
        if (end - start > MAX_LONG_CHARACTERS) {
            return false;
        }
        long magnitude = 0;
        int textScale = 0;
        for (int at = start; at < end; at++) {
            if (text[at] == '.') {
                textScale = end - at - 1;
            } else if (text[at] != '-') {
                magnitude = magnitude * 10 + text[at] - '0';
            }
        }
        if (textScale != scale) {
            return false;
        }
        long value = text[start] == '-' ? -magnitude : magnitude;
        int count = (Long.SIZE - Long.numberOfLeadingZeros(value ^ (value >> 63))) / 8 + 1;
        bytes.clear().putLittleEndian(Long.reverseBytes(value), Long.BYTES);
        JsonValues.putBase64(bytes.array(), Long.BYTES - count, count, out);
        return true;
    }
}
