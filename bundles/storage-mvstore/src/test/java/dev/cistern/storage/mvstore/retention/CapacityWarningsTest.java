package dev.cistern.storage.mvstore.retention;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CapacityWarningsTest {
    @ParameterizedTest
    @CsvSource({"1, 20, true", "3, 20, false", "9, 1000, true", "11, 1000, false"})
    void aDiskIsNearlyFullBelowATenthAndBelowTenGigabytes(long freeGigabytes, long totalGigabytes, boolean warns) {
        assertThat(CapacityWarnings.ofDisk(Path.of("stores"), freeGigabytes << 30, totalGigabytes << 30))
                .hasSize(warns ? 1 : 0);
    }
}
