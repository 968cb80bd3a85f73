package dev.cistern.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.admin.TableCounts;
import org.junit.jupiter.api.Test;

/** Pins the bytes that capture keeps in a log's state, which every later version of Cistern must read. */
class StoredStateTest extends StoresFixture {
    @Test
    void theReadersNameIsPlainText() {
        createWithTransactions(1);
        assertThat(stores.get("s").log().stateWithPrefix("origin").get("origin"))
                .asString()
                .isEqualTo("test");
    }

    @Test
    void countsAreAVersionAndSevenSignedVarintsAndContinueAfterARestart() {
        createWithTransactions(1);
        restart();
        awaitTransactions(2);
        // Two truncates of 2 bytes each, committed at time 0. The numbers are zigzag-encoded.
        assertThat(stores.get("s").log().stateWithPrefix("count:").get("count:db.t"))
                .containsExactly(1, 0, 0, 0, 4, 8, 0, 0);
        assertThat(admin.tableCounts("s"))
                .containsExactly(new TableCounts("db.t", 0, 0, 0, 0, 2, 4, "1970-01-01T00:00:00Z"));
    }
}
