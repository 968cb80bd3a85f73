package dev.cistern.api.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

/** 64-bit hashes that are the same in every process and release, so that they can be stored. Not cryptographic. */
public final class Hashes {
    private Hashes() {}

    /** Combines a hash with a number, with the finaliser of SplitMix64. */
    public static long of(long seed, long value) {
        long hash = (Long.rotateLeft(seed, 23) ^ value) + 0x9E3779B97F4A7C15L;
        hash = (hash ^ (hash >>> 30)) * 0xBF58476D1CE4E5B9L;
        hash = (hash ^ (hash >>> 27)) * 0x94D049BB133111EBL;
        return hash ^ (hash >>> 31);
    }

    public static long of(long seed, byte[] data, int offset, int length) {
        long hash = of(seed, length);
        long word = 0;
        for (int i = 0; i < length; i++) {
            word = word << 8 | (data[offset + i] & 0xFF);
            if (i % Long.BYTES == Long.BYTES - 1) {
                hash = of(hash, word);
                word = 0;
            }
        }
        return of(hash, word);
    }

    public static long of(long seed, String text) {
        byte[] utf8 = text.getBytes(UTF_8);
        return of(seed, utf8, 0, utf8.length);
    }
}
