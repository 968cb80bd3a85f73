package dev.cistern.storage.mvstore.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** Appends a CRC32C of the key and the contents to stored values, because MVStore checks neither. */
public final class Checksums {
    private static final int LENGTH = Integer.BYTES;

    private Checksums() {}

    public static byte[] append(Object key, ByteWriter header, ByteReader rest) {
        int size = Math.addExact(header.size(), rest.remaining());
        ByteBuffer stored = ByteBuffer.allocate(size + LENGTH)
                .put(header.array(), 0, header.size())
                .put(rest.array(), rest.position(), rest.remaining());
        return stored.putInt(checksum(key, stored.array(), size)).array();
    }

    public static byte[] append(Object key, ByteWriter contents) {
        return append(key, contents, new ByteReader());
    }

    public static byte[] append(Object key, byte[] contents) {
        return append(key, new ByteWriter(0), new ByteReader(contents));
    }

    /**
     * Verifies the checksum of a stored value, and returns its contents.
     *
     * @throws IllegalStateException if the checksum is wrong
     */
    public static ByteReader verify(Object key, byte[] stored) {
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
