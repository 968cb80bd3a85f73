package dev.cistern.formats.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.bytes.Hashes;
import dev.cistern.api.format.KeyedMessage;
import dev.cistern.api.format.MessageRenderer;
import dev.cistern.api.format.RecordRenderer;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableSchema;
import dev.cistern.common.memory.HeapShare;
import dev.cistern.formats.JsonValues;
import dev.cistern.formats.MessageLines;
import dev.cistern.formats.SchemaCache;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Renders Debezium's messages with their schemas, but sends each schema only with its first use in a stream. A schema's id is
 * a hash of its text, so it is the same in every stream. Lines also mark the ends of transactions. Not thread-safe.
 *
 * <pre>
 * {"offset":8,"topic":"shop.orders","key":{"id":1234,"schema":{…},"payload":{…}},"value":{"id":5678,"payload":{…}}}
 * {"offset":9,"op":"commit"}
 * </pre>
 */
final class ConnectLines implements RecordRenderer {
    private static final int MAX_SCHEMAS_PER_TOPIC = 16;
    private static final byte[] OFFSET = "{\"offset\":".getBytes(UTF_8);
    private static final byte[] KEY = ",\"key\":".getBytes(UTF_8);
    private static final byte[] VALUE = ",\"value\":".getBytes(UTF_8);

    /** A quote inside a JSON string is escaped, so the first occurrence of this ends the schema. */
    private static final byte[] PAYLOAD = ",\"payload\":".getBytes(UTF_8);

    /**
     * @param prefix a message's bytes before {@link #PAYLOAD}
     * @param reference the start of an object that has the schema's id
     */
    private record SentSchema(ByteBuffer prefix, ByteWriter reference) {}

    private static final class Topic {
        final byte[] member;
        final List<SentSchema> sent = new ArrayList<>();

        Topic(String name) {
            member = (",\"topic\":" + JsonValues.quoted(name)).getBytes(UTF_8);
        }
    }

    private final MessageRenderer messages;
    private final RecordRenderer otherLines;
    private final SchemaCache<Topic> topics =
            new SchemaCache<>(table -> new Topic(table.id().toString()));
    private final Topic logicalMessages = new Topic("message");

    /** Streams share the rendering of a large record, so that must not depend on what one of them has sent. */
    private final int largeRecordBytes = HeapShare.CONSUMER.bytes();

    ConnectLines(MessageRenderer messages) {
        this.messages = messages;
        otherLines = new MessageLines(messages);
    }

    @Override
    public void render(LogRecord record, ByteWriter out) {
        if (record.op() == Op.COMMIT) {
            out.put(OFFSET).putDecimal(record.offset()).putUtf8(",\"op\":\"commit\"}\n");
        } else if (record.op() == Op.GAP || record.op() == Op.STATEMENT) {
            otherLines.render(record, out);
        } else {
            messages.render(record, message -> put(record, message, out));
        }
    }

    private void put(LogRecord record, KeyedMessage message, ByteWriter out) {
        TableSchema schema = record.schema();
        Topic topic = schema == null ? logicalMessages : topics.get(schema);
        if (record.sizeBytes() > largeRecordBytes || topic.sent.size() > MAX_SCHEMAS_PER_TOPIC) {
            topic.sent.clear();
        }
        putPart(
                message.key(),
                topic.sent,
                out.put(OFFSET).putDecimal(record.offset()).put(topic.member).put(KEY));
        putPart(message.value(), topic.sent, out.put(VALUE));
        MessageLines.finishLine(message, out);
    }

    private static void putPart(@Nullable ByteWriter part, List<SentSchema> sent, ByteWriter out) {
        if (part == null) {
            JsonValues.putNull(out);
            return;
        }
        for (SentSchema known : sent) {
            int length = known.prefix.capacity();
            if (length < part.size() && known.prefix.equals(ByteBuffer.wrap(part.array(), 0, length))) {
                out.put(known.reference).put(part.array(), length, part.size() - length);
                return;
            }
        }
        int length = 0;
        while (!Arrays.equals(part.array(), length, length + PAYLOAD.length, PAYLOAD, 0, PAYLOAD.length)) {
            length++;
        }
        ByteWriter reference = new ByteWriter(32).putUtf8("{\"id\":" + Hashes.of(0, part.array(), 0, length));
        sent.add(new SentSchema(ByteBuffer.wrap(Arrays.copyOf(part.array(), length)), reference));
        out.put(reference).put(',').put(part.array(), 1, part.size() - 1);
    }
}
