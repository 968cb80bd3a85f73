package dev.cistern.connect;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** A Connect schema, and the reader of its values in JSON. */
record Decoder(Schema schema, ValueReader reader) {
    /** Reads the value at the parser's token, which is not null. */
    @FunctionalInterface
    interface ValueReader {
        Object read(JsonParser json) throws IOException;
    }

    /** Advances to the next value, and reads it. */
    @Nullable
    Object readNext(JsonParser json) throws IOException {
        return json.nextToken() == JsonToken.VALUE_NULL ? null : reader.read(json);
    }
}
