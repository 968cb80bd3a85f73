package dev.cistern.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "mysql://u:hunter2@h",
                "mysql://h?password=hunter2&a=b",
                "mysql://u:hunter2@h:99999",
                "u:hunter2@h",
                "jdbc:oracle:thin:u/hunter2@//h:1521/pdb",
                "mysql://u:hunter2@$[env:HOST]",
                "mysql://h?PWD=hunter2",
                "mysql:/h?password=hunter2",
                "mysql://u:a@hunter2@h"
            })
    void aPasswordIsNeverShown(String url) {
        assertThat(Secrets.masked(Map.of("url", url, "pasword", "hunter2"), List.of())
                        .toString())
                .doesNotContain("hunter2");
    }

    @Test
    void maskedSettingsCanBeSentBackAndAnOmittedPasswordIsKept() {
        Map<String, String> written = Map.of("url", "mysql://u:hunter2@h", "include", "a.*");
        assertThat(Secrets.replace(written, Secrets.masked(written, List.of())))
                .isEqualTo(Map.of("url", "mysql://h", "user", "u", "password", "hunter2", "include", "a.*"));
        assertThat(Secrets.replace(written, Map.of("url", "mysql://v@other")))
                .isEqualTo(Map.of("url", "mysql://other", "user", "v", "password", "hunter2"));
        assertThat(Secrets.merge(written, Map.of("url", "mysql://u:new@h", "include", "")))
                .isEqualTo(Map.of("url", "mysql://h", "user", "u", "password", "new"));
    }
}
