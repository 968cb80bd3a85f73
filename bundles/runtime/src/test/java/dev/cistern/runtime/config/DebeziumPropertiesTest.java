package dev.cistern.runtime.config;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DebeziumPropertiesTest {
    @ParameterizedTest
    @CsvSource({
        "transforms, Kafka Connect connector",
        "transforms.unwrap.type, Kafka Connect connector",
        "table.include.list, Use include",
        "database.hostname, url",
        "column.mask.hash.v2.sha-256.with.salt.x, mask.columns",
        "snapshot.mode, start",
        "schema.history.internal.kafka.topic, Remove it",
        "pasword, Did you mean password?"
    })
    void anUnknownKeyNamesItsCounterpart(String key, String advice) {
        assertThatThrownBy(() -> KnownKeys.check(Set.of(key), StoreKeys.with(List.of())))
                .hasMessageContainingAll("There is no setting " + key, advice);
    }
}
