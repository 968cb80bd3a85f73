package dev.cistern.runtime.services;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.format.RecordFormat;
import dev.cistern.formats.NativeJsonFormat;
import dev.cistern.formats.canal.CanalFormat;
import dev.cistern.formats.debezium.ConnectFormat;
import dev.cistern.formats.debezium.DebeziumFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServiceSetTest {
    private static final List<RecordFormat> FORMATS = List.of(
            new NativeJsonFormat(),
            new CanalFormat(),
            new ConnectFormat(),
            new DebeziumFormat.Plain(),
            new DebeziumFormat.WithSchema(),
            new DebeziumFormat.ForFlink());

    @Test
    void whileTheFormatsBundleStartsOnlyAWrongNameIsRefused() {
        for (RecordFormat first : FORMATS) {
            ServiceSet services = ServiceSet.NONE.with(first);

            assertThat(FORMATS.stream().flatMap(format -> services.format(format.name()).stream()))
                    .containsExactly(first);
            assertThatThrownBy(() -> services.format("xml")).hasMessageStartingWith("There is no format xml");
        }
    }
}
