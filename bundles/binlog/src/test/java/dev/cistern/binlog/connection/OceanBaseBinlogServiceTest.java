package dev.cistern.binlog.connection;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.UUID;
import org.junit.jupiter.api.Test;

class OceanBaseBinlogServiceTest {
    private static final String UUID = "3e11fa47-71ca-11e1-9e33-c80aa9429562";

    @Test
    void theGtidSetsOfANewServiceAreRead() {
        assertThat(OceanBaseBinlogService.parseGtids(UUID + ":1-0").isEmpty()).isTrue();
        assertThat(OceanBaseBinlogService.parseGtids(UUID + ":0-10")).hasToString(UUID + ":1-10");
        assertThat(OceanBaseBinlogService.parseGtids("").isEmpty()).isTrue();
    }
}
