package dev.cistern.binlog.row;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Temporal;
import dev.cistern.mysql.charset.MySqlCharset;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class CodecsTest {
    @Property(seed = "1", tries = 3000)
    void decimalsKeepEveryDigitAndTheirScale(@ForAll Random random) {
        int precision = 1 + random.nextInt(65);
        int scale = random.nextInt(Math.min(precision, 30) + 1);
        BigInteger unscaled = new BigInteger(random.nextInt(220), random).mod(BigInteger.TEN.pow(precision));
        BigDecimal value = new BigDecimal(random.nextBoolean() ? unscaled.negate() : unscaled, scale);

        ByteReader packed = new ByteReader(pack(value, precision));
        assertThat(PackedDecimals.sizeBytes(precision, scale)).isEqualTo(packed.remaining());
        assertThat(PackedDecimals.format(packed, precision, scale, new ByteWriter()))
                .hasToString(value.toPlainString());
        assertThat(packed.hasRemaining()).isFalse();
    }

    @Test
    void decodesOldTemporalFormats() {
        assertThat(text(PackedTemporals.oldTime(littleEndian(-8385959, 3), 0, new Temporal()), LogicalType.TIME))
                .isEqualTo("-838:59:59");
        assertThat(text(
                        PackedTemporals.oldDateTime(littleEndian(20260301100907L, 8), 0, new Temporal()),
                        LogicalType.DATETIME))
                .isEqualTo("2026-03-01T10:09:07");
    }

    @Test
    void aTimestampWithOnlyAFractionIsNotTheZeroDate() {
        assertThat(text(PackedTemporals.timestamp(0, littleEndian(50, 1), 1, new Temporal()), LogicalType.INSTANT))
                .isEqualTo("1970-01-01T00:00:00.5Z");
    }

    @Test
    void aLoneSurrogateInUcs2KeepsTheNextCharacter() {
        assertThat(MySqlCharset.UCS2.decode(HexFormat.of().parseHex("d8000061")))
                .isEqualTo("\uFFFDa");
    }

    @Test
    void aCyclicJsonDocumentIsRejected() {
        byte[] arrayWhoseElementIsItself = HexFormat.of().parseHex("02" + "0100" + "0700" + "020000");
        assertThatThrownBy(() -> BinaryJson.format(new ByteReader(arrayWhoseElementIsItself), false, new ByteWriter()))
                .hasMessageContaining("damaged");
    }

    private static ByteReader littleEndian(long value, int count) {
        return new ByteReader(new ByteWriter().putLittleEndian(value, count).toByteArray());
    }

    private static String text(Temporal value, LogicalType type) {
        ByteWriter out = new ByteWriter();
        value.format(type, out);
        return out.toString();
    }

    private static byte[] pack(BigDecimal value, int precision) {
        String digits = String.format(
                Locale.ROOT, "%0" + precision + "d", value.unscaledValue().abs());
        int whole = precision - value.scale();
        ByteWriter out = new ByteWriter();
        int at = 0;
        while (at < precision) {
            int size = at < whole && (whole - at) % 9 != 0 ? (whole - at) % 9 : Math.min(9, precision - at);
            long group = Long.parseLong(digits.substring(at, at + size));
            for (int i = Math.min(4, (size + 1) / 2) - 1; i >= 0; i--) {
                out.put((int) (group >> (8 * i)) ^ (value.signum() < 0 ? 0xFF : 0));
            }
            at += size;
        }
        out.array()[0] ^= (byte) 0x80;
        return out.toByteArray();
    }
}
