package dev.cistern.mysql.charset;

import dev.cistern.api.bytes.ByteWriter;

/** Converts text from one character set to UTF-8. Thread-safe. */
@FunctionalInterface
public interface Transcoder {
    void transcode(byte[] text, int offset, int length, ByteWriter utf8);

    /**
     * Returns a stricter converter for key columns, which fails where two different keys would convert to the same
     * text.
     */
    default Transcoder forKeys() {
        return this;
    }

    /** Writes a code point as UTF-8, even if it is a lone surrogate. */
    static void put(int character, ByteWriter utf8) {
        if (character < 0x80) {
            utf8.put(character);
        } else if (character < 0x800) {
            utf8.put(0xC0 | character >> 6).put(0x80 | (character & 0x3F));
        } else if (character < 0x10000) {
            utf8.put(0xE0 | character >> 12).put(0x80 | (character >> 6 & 0x3F)).put(0x80 | (character & 0x3F));
        } else {
            utf8.put(0xF0 | character >> 18)
                    .put(0x80 | (character >> 12 & 0x3F))
                    .put(0x80 | (character >> 6 & 0x3F))
                    .put(0x80 | (character & 0x3F));
        }
    }
}
