package dev.cistern.formats.debezium;

import dev.cistern.api.format.MessageRenderer;
import dev.cistern.api.format.RecordFormat;
import dev.cistern.api.format.RecordOrigin;
import dev.cistern.api.format.RecordRenderer;
import org.osgi.service.component.annotations.Component;

/** The lines from which the Kafka Connect connector builds its records. */
@Component
public final class ConnectFormat implements RecordFormat {
    @Override
    public String name() {
        return "kafka-connect";
    }

    @Override
    public boolean omitsRepairedGaps() {
        return true;
    }

    @Override
    public RecordRenderer newRenderer(RecordOrigin origin) {
        return new ConnectLines(newMessageRenderer(origin));
    }

    @Override
    public MessageRenderer newMessageRenderer(RecordOrigin origin) {
        return new DebeziumMessages(origin, DebeziumFormat.Profile.WITH_SCHEMA);
    }
}
