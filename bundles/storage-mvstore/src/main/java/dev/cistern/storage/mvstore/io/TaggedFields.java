package dev.cistern.storage.mvstore.io;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The optional fields of a manifest, a checkpoint or the consumers' file, which let a feature extend those formats.
 * They are stored in the header, before the fixed fields. Immutable.
 *
 * <pre>
 * header = 1                                                    (no tagged fields)
 *        | 2  count:varint  (tag:varint  length:varint  value)*
 * </pre>
 *
 * The first byte is the format version. A log that uses no tagged field therefore stays in version 1, and a release
 * that predates tagged fields rejects any other log by its version. An odd tag is ignorable: a release that does not
 * know the tag drops the field. An unknown even tag is rejected, because the log cannot be used safely without it.
 */
public final class TaggedFields {
    public static final TaggedFields NONE = new TaggedFields(new TreeMap<>());

    private static final int UNTAGGED_VERSION = 1;
    private static final int TAGGED_VERSION = 2;

    private final SortedMap<Integer, byte[]> values;

    private TaggedFields(SortedMap<Integer, byte[]> values) {
        this.values = values;
    }

    /** Reads a header, and returns its known fields. The file is named in the failure for a newer format. */
    public static TaggedFields decodeHeader(Path file, ByteReader in, Set<Integer> knownTags) {
        int version = in.u8();
        if (version != UNTAGGED_VERSION && version != TAGGED_VERSION) {
            throw newerFormat(file + " has format version " + version);
        }
        TaggedFields fields = NONE;
        for (int left = version == TAGGED_VERSION ? in.varInt() : 0; left > 0; left--) {
            int tag = in.varInt();
            byte[] value = in.sized();
            if (knownTags.contains(tag)) {
                fields = fields.with(tag, value);
            } else if (tag % 2 == 0) {
                throw newerFormat(file + " has the required field " + tag);
            }
        }
        return fields;
    }

    /** Returns a new buffer that holds the header, to which the caller appends the fixed fields. */
    public ByteWriter encodeHeader() {
        if (values.isEmpty()) {
            return new ByteWriter().put(UNTAGGED_VERSION);
        }
        ByteWriter out = new ByteWriter().put(TAGGED_VERSION).putVarLong(values.size());
        values.forEach((tag, value) -> out.putVarLong(tag).putSized(value));
        return out;
    }

    public Optional<byte[]> get(int tag) {
        return Optional.ofNullable(values.get(tag)).map(byte[]::clone);
    }

    public TaggedFields with(int tag, byte[] value) {
        SortedMap<Integer, byte[]> changed = new TreeMap<>(values);
        changed.put(tag, value.clone());
        return new TaggedFields(changed);
    }

    private static CisternException newerFormat(String finding) {
        return CisternException.fatal(
                finding + ", which this release cannot read",
                "Use the release of Cistern that wrote it, or a later one");
    }
}
