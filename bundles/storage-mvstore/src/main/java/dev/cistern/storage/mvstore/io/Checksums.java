package dev.cistern.storage.mvstore.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** Ends stored values with a CRC32C of their key and contents, since MVStore checks neither. */
public final class Checksums {
    private static final int LENGTH = Integer.BYTES;

    private Checksums() {}

    public static byte[] seal(Object key, ByteWriter head, ByteReader rest) {
        int size = Math.addExact(head.size(), rest.remaining());
        ByteBuffer stored = ByteBuffer.allocate(size + LENGTH)
                .put(head.array(), 0, head.size())
                .put(rest.array(), rest.position(), rest.remaining());
        return stored.putInt(checksum(key, stored.array(), size)).array();
    }

    public static byte[] seal(Object key, ByteWriter contents) {
        return seal(key, contents, new ByteReader());
    }

    public static byte[] seal(Object key, byte[] contents) {
        return seal(key, new ByteWriter(0), new ByteReader(contents));
    }

    /** The contents of a sealed value. */
    public static ByteReader open(Object key, byte[] stored) {
        int size = stored.length - LENGTH;
        if (size < 0 || ByteBuffer.wrap(stored).getInt(size) != checksum(key, stored, size)) {
            throw new IllegalStateException("wrong checksum for '" + key + "'");
        }
        return new ByteReader(stored, 0, size);
    }

    private static int checksum(Object key, byte[] contents, int size) {
        CRC32C crc = new CRC32C();
        crc.update(key.toString().getBytes(UTF_8));
        crc.update(contents, 0, size);
        return (int) crc.getValue();
    }
}
