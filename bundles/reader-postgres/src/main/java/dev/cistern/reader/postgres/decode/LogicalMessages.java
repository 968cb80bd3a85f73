package dev.cistern.reader.postgres.decode;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.reader.Source;
import dev.cistern.api.settings.Setting;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Decodes the messages of {@code pg_logical_emit_message} whose prefixes a store captures. */
public record LogicalMessages(String database, List<String> prefixes) {
    public static final Setting<String> SETTING = FilterRules.patternSetting(
            "messages",
            "none",
            "The prefixes of the logical messages to capture, separated by commas; one may end in *");

    public static LogicalMessages of(Source source) {
        return new LogicalMessages(
                source.path(),
                Stream.of(source.settings().get(SETTING).split(",", -1))
                        .map(String::strip)
                        .filter(prefix -> !prefix.isEmpty())
                        .toList());
    }

    /** Reads a message's prefix, and returns it if the message is captured. */
    public Optional<String> readPrefix(ByteReader in) {
        int length = 0;
        while (in.array()[in.position() + length] != 0) {
            length++;
        }
        String prefix = in.utf8(length);
        in.skip(1);
        return Optional.of(prefix)
                .filter(name -> prefixes.stream()
                        .anyMatch(wanted -> wanted.endsWith("*")
                                ? name.startsWith(wanted.substring(0, wanted.length() - 1))
                                : name.equals(wanted)));
    }

    /** Encodes the record of a message whose prefix has just been read. */
    public ByteWriter encode(String prefix, long lsn, ByteReader in, RecordWriter writer) {
        int length = (int) in.bigEndian(4);
        return writer.start(Op.MESSAGE)
                .field(Field.LOG_OFFSET, lsn)
                .field(Field.DATABASE, database)
                .field(Field.PREFIX, prefix)
                .field(Field.CONTENT, in.array(), in.skip(length), length)
                .encoded();
    }
}
