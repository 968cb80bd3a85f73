package dev.cistern.common.json;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.bytes.ByteWriter;
import org.junit.jupiter.api.Test;

class JsonStringsTest {
    @Test
    void aCharacterThatNeedsAnEscapeIsFoundAtEveryIndexOfEveryLength() {
        for (int length = 1; length < 30; length++) {
            for (int index = 0; index < length; index++) {
                String text = "a".repeat(index) + "\n" + "b".repeat(length - index - 1);
                assertThat(JsonStrings.put(new ByteWriter(), text)).hasToString('"' + text.replace("\n", "\\n") + '"');
            }
        }
    }
}
