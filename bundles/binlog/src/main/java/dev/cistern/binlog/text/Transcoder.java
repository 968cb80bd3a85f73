package dev.cistern.binlog.text;

import dev.cistern.api.bytes.ByteWriter;

/** Turns text of one character set into UTF-8. Thread-safe. */
@FunctionalInterface
public interface Transcoder {
    void transcode(byte[] text, int offset, int length, ByteWriter utf8);
}
