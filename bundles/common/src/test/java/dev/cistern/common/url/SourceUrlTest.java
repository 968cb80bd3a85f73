package dev.cistern.common.url;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.runtime.config.Secrets;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourceUrlTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "mysql://h                                   | mysql h -1  {}  ",
                "JDBC:MySQL://my_db.local:3307/shop?useSSL=false | mysql my_db.local 3307 shop {useSSL=false}  ",
                "mysql://[::1]:3306/                         | mysql ::1 3306  {}  ",
                "mysql://u:p%40ss+%zz@h                      | mysql h -1  {} u p@ss+%zz",
                "mysql://u:a@b/c?d#e@h:1                     | mysql h 1  {} u a@b/c?d#e",
                "mysql://u:123/x@h                           | mysql h -1  {} u 123/x",
                "mysql://h:1/db?user=me@tenant&password=a@b  | mysql h 1 db {} me@tenant a@b",
                "jdbc:oracle:thin:@//h:1521/pdb              | oracle h 1521 pdb {}  ",
                "binlog:///var/größe                         | binlog  -1 var/größe {}  "
            })
    void parts(String text, String expected) {
        SourceUrl url = SourceUrl.parse(text);
        assertThat(String.join(
                                " ",
                                url.scheme(),
                                url.host(),
                                "" + url.port(),
                                url.path(),
                                "" + url.options(),
                                url.user(),
                                url.password())
                        .strip())
                .isEqualTo(expected);
    }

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
    void whatWasShownCanBeSentBackAndAnOmittedPasswordIsKept() {
        Map<String, String> written = Map.of("url", "mysql://u:hunter2@h", "include", "a.*");
        assertThat(Secrets.changed(written, Secrets.masked(written, List.of()), true))
                .isEqualTo(Map.of("url", "mysql://h", "user", "u", "password", "hunter2", "include", "a.*"));
        assertThat(Secrets.changed(written, Map.of("url", "mysql://v@other"), true))
                .isEqualTo(Map.of("url", "mysql://other", "user", "v", "password", "hunter2"));
        assertThat(Secrets.changed(written, Map.of("url", "mysql://u:new@h", "include", ""), false))
                .isEqualTo(Map.of("url", "mysql://h", "user", "u", "password", "new"));
    }
}
