package dev.cistern.api.bytes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class BytesTest {
    @Property(seed = "1")
    void numbersReadBack(@ForAll long value) {
        ByteReader in = new ByteReader(new ByteWriter(0)
                .putVarLong(value)
                .putSignedVarLong(value)
                .putLittleEndian(value, 8)
                .toByteArray());
        assertThat(List.of(in.varLong(), in.signedVarLong(), in.signedLittleEndian(8)))
                .containsOnly(value);
        assertThat(in.hasRemaining()).isFalse();
        assertThat(new ByteWriter(0).putDecimal(value)).hasToString(Long.toString(value));
    }

    @Test
    void digitsAreCountedRightAtEveryPowerOfTenAndTwo() {
        LongStream.concat(
                        LongStream.iterate(1, n -> n * 10).limit(19),
                        LongStream.range(0, 63).map(n -> 1L << n))
                .flatMap(power -> LongStream.of(power - 1, power))
                .forEach(value -> IntStream.of(1, 2, 7)
                        .forEach(width -> assertThat(new ByteWriter(0).putDigits(value, width))
                                .hasToString(String.format(Locale.ROOT, "%0" + width + "d", value))));
    }

    @Test
    void aDamagedLengthReadsNothingBeyondItsRange() {
        byte[] data =
                new ByteWriter().putVarLong(Integer.MAX_VALUE).put(new byte[20]).toByteArray();
        assertThatThrownBy(() -> new ByteReader(data).sized()).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> new ByteReader(data, 5, 3).littleEndian(4))
                .isInstanceOf(IndexOutOfBoundsException.class);
    }
}
