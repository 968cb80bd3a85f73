package dev.cistern.connect;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.cistern.client.Message;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.jspecify.annotations.Nullable;

/** Parses the lines of the format {@code kafka-connect}, and remembers the schemas that they define. Not thread-safe. */
final class LineParser {
    static final String FORMAT = "kafka-connect";

    private static final int MAX_SCHEMAS = 50_000;
    private static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private final ConnectorSettings settings;
    private final DecoderCompiler compiler;
    private final Map<Long, Decoder> decoders = new HashMap<>();
    private final Map<String, String> topics = new HashMap<>();
    private @Nullable ConnectHeaders context;
    private long bytesParsed;

    LineParser(ConnectorSettings settings) {
        this.settings = settings;
        compiler = new DecoderCompiler(settings);
    }

    /**
     * Returns empty for the end of a transaction.
     *
     * @throws RetriableException if the line must be read again on a new connection
     * @throws ConnectException at a gap or a statement
     */
    Optional<Change> parse(Message line) {
        bytesParsed += line.json().length;
        if (decoders.size() > MAX_SCHEMAS) {
            decoders.clear();
            topics.clear();
        }
        try (JsonParser json = JSON.createParser(line.json())) {
            json.nextToken();
            json.nextValue();
            if (json.nextFieldName().equals("topic")) {
                return Optional.of(readChange(json));
            }
            if (json.nextTextValue().equals("commit")) {
                return Optional.empty();
            }
            throw missingChanges(line, json);
        } catch (IOException e) {
            throw new ConnectException(
                    "The line at offset " + line.offset()
                            + " cannot be read. Install the connector of Cistern's version.",
                    e);
        }
    }

    long bytesParsed() {
        return bytesParsed;
    }

    private Change readChange(JsonParser json) throws IOException {
        String topic = topics.computeIfAbsent(json.nextTextValue(), compiler::topicOf);
        json.nextValue();
        SchemaAndValue key = readPart(json);
        json.nextValue();
        SchemaAndValue value = readPart(json);
        ConnectHeaders headers = new ConnectHeaders();
        if (json.nextValue() == JsonToken.START_OBJECT) {
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                headers.add(name, readHeader(json));
            }
        }
        contextOf(value).forEach(headers::add);
        return new Change(topic, key, value, headers);
    }

    /** Reads null, or an object with a payload, which follows its schema or that schema's id. */
    private SchemaAndValue readPart(JsonParser json) throws IOException {
        if (json.currentToken() == JsonToken.VALUE_NULL) {
            return SchemaAndValue.NULL;
        }
        Long id = null;
        Decoder decoder = null;
        for (String member = json.nextFieldName(); !member.equals("payload"); member = json.nextFieldName()) {
            json.nextToken();
            if (member.equals("id")) {
                id = json.getLongValue();
                decoder = decoders.get(id);
            } else if (decoder == null) {
                decoder = compiler.compile(new SchemaDescription(json));
                if (id != null) {
                    decoders.put(id, decoder);
                }
            } else {
                json.skipChildren();
            }
        }
        if (decoder == null) {
            throw new RetriableException("A schema has left the connector's cache.");
        }
        Object payload = decoder.readNext(json);
        json.nextToken();
        return new SchemaAndValue(decoder.schema(), payload);
    }

    /** A header is a key, a flag, or a list of columns. */
    private SchemaAndValue readHeader(JsonParser json) throws IOException {
        JsonToken start = json.nextToken();
        if (start == JsonToken.START_OBJECT) {
            return readPart(json);
        }
        if (start.isBoolean()) {
            return new SchemaAndValue(Schema.BOOLEAN_SCHEMA, json.getBooleanValue());
        }
        List<String> columns = new ArrayList<>();
        while (json.nextToken() != JsonToken.END_ARRAY) {
            columns.add(json.getText());
        }
        return new SchemaAndValue(SchemaBuilder.array(Schema.STRING_SCHEMA).build(), columns);
    }

    /** The kind of source is known from the first message on, which is never a tombstone. */
    private ConnectHeaders contextOf(SchemaAndValue value) {
        if (context == null && value.value() instanceof Struct envelope) {
            context = new ConnectHeaders();
            if (settings.sendsContextHeaders()) {
                context.addString("__debezium.context.connectorLogicalName", settings.topicPrefix())
                        .addString("__debezium.context.taskId", "0")
                        .addString(
                                "__debezium.context.connectorName",
                                envelope.getStruct("source").getString("connector"))
                        .addString("__debezium.context.runId", UUID.randomUUID().toString());
            }
        }
        return context == null ? new ConnectHeaders() : context;
    }

    private ConnectException missingChanges(Message line, JsonParser json) throws IOException {
        boolean isGap = json.getText().equals("gap");
        Map<String, String> fields = new HashMap<>();
        while (json.nextValue() != JsonToken.END_OBJECT) {
            fields.put(json.currentName(), json.getText());
        }
        String place =
                (fields.containsKey("table") ? " of " + fields.get("table") : "") + " at offset " + line.offset();
        String skip = "set the connector's offset to " + (line.offset() + 1);
        return new ConnectException(
                isGap
                        ? "The log has a gap" + place + ": " + fields.get("reason") + ". Run cdc:snapshot "
                                + settings.store() + " and restart the task; or bring the consumers up to date and "
                                + skip + "."
                        : "The source logged a change" + place + " as SQL, without its rows. Run cdc:snapshot "
                                + settings.store() + ", and " + skip + ".");
    }
}
