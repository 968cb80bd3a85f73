package dev.cistern.reader.postgres.decode;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CopyRowDecoderTest {
    @Test
    void theFirstSeparatorOrEscapeIsFoundAmongAnyBytes() {
        Random random = new Random(1);
        for (int round = 0; round < 20_000; round++) {
            byte[] line = new byte[1 + random.nextInt(100)];
            random.nextBytes(line);
            line[line.length - 1] = '\n';
            int start = random.nextInt(line.length);

            assertThat(CopyRowDecoder.indexOfSeparatorOrEscape(line, start))
                    .isEqualTo(IntStream.range(start, line.length)
                            .filter(at -> "\t\n\\".indexOf(line[at]) >= 0)
                            .findFirst()
                            .orElseThrow());
        }
    }
}
