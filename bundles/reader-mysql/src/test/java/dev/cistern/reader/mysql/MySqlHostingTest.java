package dev.cistern.reader.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MySqlHostingTest {
    @ParameterizedTest
    @CsvSource({
        "aurora_version, 3.08.0, AURORA",
        "basedir, /rdsdbbin/mysql-8.4.5.R2/, AMAZON_RDS",
        "version, 8.0.41-google, CLOUD_SQL",
        "version, 8.0.42-azure, AZURE",
        "aad_auth_only, OFF, AZURE",
        "basedir, /usr/, SELF_MANAGED"
    })
    void aServiceIsRecognisedByAVariable(String variable, String value, MySqlHosting expected) {
        assertThat(MySqlHosting.of(Map.of(variable, value))).isEqualTo(expected);
    }
}
