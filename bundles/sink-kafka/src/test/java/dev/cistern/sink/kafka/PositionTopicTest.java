package dev.cistern.sink.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.CisternException;
import dev.cistern.api.sink.SinkPosition;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PositionTopicTest {
    private static final String VERSION_ONE =
            "{\"version\":1,\"logId\":\"0f3a-77\",\"nextOffset\":9007199254740993,\"run\":\"c1-9\"}";
    private static final SinkPosition POSITION = new SinkPosition(9_007_199_254_740_993L, "c1-9");

    private final PositionTopic topic = new PositionTopic(
            "cistern-positions", new ClientSettings(Map.of("transactional.id", "cistern-out-0f3a-77")), "0f3a-77");

    @Test
    void formatVersionOneIsWrittenByteForByte() {
        ProducerRecord<byte[], byte[]> record = topic.record(POSITION);

        assertThat(record.key()).isEqualTo("cistern-out-0f3a-77".getBytes(UTF_8));
        assertThat(record.value()).isEqualTo(VERSION_ONE.getBytes(UTF_8));
    }

    @Test
    void formatVersionOneStaysReadable() {
        assertThat(topic.decode(VERSION_ONE)).contains(POSITION);
    }

    @Test
    void anotherLogsPositionIsIgnored() {
        assertThat(topic.decode(VERSION_ONE.replace("0f3a-77", "other"))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "not json",
                "[]",
                "{\"version\":2,\"logId\":\"0f3a-77\",\"nextOffset\":1,\"run\":\"r\"}",
                "{\"version\":1,\"logId\":\"0f3a-77\",\"run\":\"r\"}",
                "{\"version\":1,\"logId\":\"0f3a-77\",\"nextOffset\":-1,\"run\":\"r\"}",
                "{\"version\":1,\"logId\":\"0f3a-77\",\"nextOffset\":\"1\",\"run\":\"r\"}"
            })
    void anyOtherValueIsRefused(String value) {
        assertThatThrownBy(() -> topic.decode(value))
                .isInstanceOf(CisternException.class)
                .hasMessageContaining("cistern-positions");
    }
}
