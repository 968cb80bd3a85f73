package dev.cistern.reader.postgres.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteReader;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A pgoutput Relation message: a table as it was at the time of the changes that follow.
 *
 * @param identity the replica identity's columns, which old tuples contain
 */
public record Relation(
        int oid, String schema, String name, boolean fullIdentity, List<Attribute> attributes, Set<String> identity) {
    /** A column, with its type's oid and modifier. */
    public record Attribute(String name, long typeOid, int typeModifier) {}

    public static Relation read(ByteReader in) {
        int oid = (int) in.bigEndian(4);
        String schema = readString(in);
        String name = readString(in);
        boolean fullIdentity = in.u8() == 'f';
        List<Attribute> attributes = new ArrayList<>();
        Set<String> identity = new LinkedHashSet<>();
        for (long left = in.bigEndian(2); left > 0; left--) {
            boolean identifies = (in.u8() & 1) != 0;
            Attribute attribute = new Attribute(readString(in), in.bigEndian(4), (int) in.bigEndian(4));
            attributes.add(attribute);
            if (identifies) {
                identity.add(attribute.name);
            }
        }
        return new Relation(oid, schema, name, fullIdentity, attributes, identity);
    }

    /** Reads a string that ends with a zero byte. */
    public static String readString(ByteReader in) {
        int start = in.position();
        int length = 0;
        while (in.u8() != 0) {
            length++;
        }
        return new String(in.array(), start, length, UTF_8);
    }
}
