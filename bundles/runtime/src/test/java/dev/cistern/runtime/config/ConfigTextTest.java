package dev.cistern.runtime.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.CisternException;
import java.util.Map;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ConfigTextTest {
    private static final String CLEAN = "url = mysql://h\n# a comment\npassword = a\\b#c=d\ninclude = größe.*\n";
    private static final Map<String, String> SETTINGS =
            Map.of("url", "mysql://h", "password", "a\\b#c=d", "include", "größe.*");

    static Stream<byte[]> asPeopleSaveIt() {
        return Stream.of(
                CLEAN.getBytes(UTF_8),
                ("\uFEFF" + CLEAN.replace("\n", "\r\n")).getBytes(UTF_8),
                CLEAN.replace("\n", "\r").strip().getBytes(UTF_8),
                CLEAN.replace("\n", " \u00A0\t\n\n  ").replace(" = ", "\t=").getBytes(UTF_8),
                ("\uFEFF" + CLEAN).getBytes(UTF_16LE),
                ("\uFEFF" + CLEAN).getBytes(UTF_16BE));
    }

    @ParameterizedTest
    @MethodSource("asPeopleSaveIt")
    void readsLikeTheCleanFile(byte[] file) {
        assertThat(ConfigText.parse(ConfigText.decode(file))).isEqualTo(SETTINGS);
    }

    @Test
    void whatCannotBeReadIsRefusedWithoutShowingIt() {
        assertThatThrownBy(() -> ConfigText.decode(CLEAN.getBytes(ISO_8859_1)))
                .hasMessageContaining("Save it as UTF-8");
        assertThatThrownBy(() -> ConfigText.parse("a = 1\npassword hunter2"))
                .hasMessageContaining("Line 2")
                .hasMessageNotContaining("hunter2");
        assertThatThrownBy(() -> ConfigText.parse("a = 1\na = 2")).hasMessageContaining("a second time");
    }

    @Test
    void anEditKeepsCommentsAndOrder() {
        assertThat(ConfigText.edit(CLEAN, Map.of("include", "a.*", "url", "mysql://h", "user", "u")))
                .isEqualTo("url = mysql://h\n# a comment\ninclude = a.*\nuser = u\n");
    }

    @Property(seed = "1")
    void aValueIsRefusedOrReadsBackAlone(@ForAll String value) {
        Map<String, String> normalized;
        try {
            normalized = ConfigText.normalize(Map.of("include", value));
        } catch (CisternException e) {
            assertThat(value).containsPattern("\\p{Cc}");
            return;
        }
        assertThat(ConfigText.parse(
                        ConfigText.decode(ConfigText.edit("", normalized).getBytes(UTF_8))))
                .isEqualTo(normalized);
    }
}
