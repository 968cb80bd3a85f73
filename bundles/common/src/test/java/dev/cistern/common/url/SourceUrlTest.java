package dev.cistern.common.url;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.reader.Source;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceUrlTest {
    @Test
    void severalHostsKeepTheirOrderAndTheirOwnPorts() {
        SourceUrl url = SourceUrl.parse("postgresql://u:a,b@one:5432, [::1]:5433,three/db?sslmode=require");
        assertThat(url.host() + " " + url.password() + " " + url.path()).isEqualTo("one a,b db");
        assertThat(url.otherServers()).containsExactly(new Source.Server("::1", 5433), new Source.Server("three", -1));
        assertThat(SourceUrl.tryParse("mysql://one,two:70000")).isEmpty();
        assertThat(SourceUrl.tryParse("mysql://one,")).isEmpty();
    }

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
}
