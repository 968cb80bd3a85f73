package dev.cistern.api.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** An immutable set of {@link Field} values, encoded as pairs of a field id and a cell. */
public final class Fields {
    public static final Fields NONE = new Fields(new byte[0]);

    private final byte[] encoded;

    Fields(byte[] encoded) {
        this.encoded = encoded;
    }

    /** Returns a copy with one more field. The field must not be set yet, because a lookup finds its first value. */
    public Fields with(Field field, long value) {
        ByteWriter out = extend(field, 0);
        Cell.putInteger(out, value);
        return new Fields(out.toByteArray());
    }

    /** Returns a copy with one more field. The field must not be set yet, because a lookup finds its first value. */
    public Fields with(Field field, String value) {
        byte[] text = value.getBytes(UTF_8);
        ByteWriter out = extend(field, text.length);
        Cell.putValue(out, text, 0, text.length);
        return new Fields(out.toByteArray());
    }

    public OptionalLong number(Field field) {
        ByteReader value = find(field);
        return value == null ? OptionalLong.empty() : OptionalLong.of(value.signedLittleEndian(value.remaining()));
    }

    public Optional<String> text(Field field) {
        return Optional.ofNullable(find(field)).map(value -> value.utf8(value.remaining()));
    }

    public Optional<byte[]> bytes(Field field) {
        return Optional.ofNullable(find(field)).map(value -> value.bytes(value.remaining()));
    }

    void writeTo(ByteWriter out) {
        out.put(encoded);
    }

    private ByteWriter extend(Field field, int valueLength) {
        return new ByteWriter(encoded.length + valueLength + 24).put(encoded).putVarLong(field.id());
    }

    private @Nullable ByteReader find(Field field) {
        ByteReader in = new ByteReader(encoded);
        while (in.hasRemaining()) {
            int id = in.varInt();
            int length = Cell.length(in.u8(), in);
            if (id == field.id()) {
                return in.slice(length);
            }
            in.skip(length);
        }
        return null;
    }
}
