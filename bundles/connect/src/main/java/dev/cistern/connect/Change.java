package dev.cistern.connect;

import java.util.Map;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.source.SourceRecord;

/** One message for Kafka, which becomes a record once the position after it is known. */
record Change(String topic, SchemaAndValue key, SchemaAndValue value, ConnectHeaders headers) {
    /** Debezium's letter for the operation; empty for a tombstone. */
    String operation() {
        return value.value() instanceof Struct envelope ? envelope.getString("op") : "";
    }

    SourceRecord toRecord(Map<String, String> partition, SourcePosition after) {
        return new SourceRecord(
                partition,
                after.toMap(),
                topic,
                null,
                key.schema(),
                key.value(),
                value.schema(),
                value.value(),
                null,
                headers);
    }
}
