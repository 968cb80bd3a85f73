package dev.cistern.binlog.text;

import dev.cistern.api.bytes.ByteWriter;
import java.nio.charset.Charset;
import java.util.regex.Pattern;

/** A set of one- and two-byte codes that extends ASCII. A code without a Unicode character reads as ?, as in SELECT. */
final class CodePage implements Transcoder {
    private static final char UNMAPPED = '\uFFFD';

    /** By code; two-byte codes start at 0x8000. */
    private final char[] characters;

    private final boolean[] startsPair = new boolean[256];

    /** With {@code keepsControls}, unassigned codes from 0x80 to 0x9F stand for the control characters there. */
    CodePage(Charset charset, boolean hasPairs, String corrections, boolean keepsControls) {
        characters = new char[hasPairs ? 1 << 16 : 1 << 8];
        for (int code = 0; code < characters.length; code++) {
            byte[] bytes = code < 256 ? new byte[] {(byte) code} : new byte[] {(byte) (code >> 8), (byte) code};
            String text = new String(bytes, charset);
            characters[code] = text.length() == 1 && text.charAt(0) != UNMAPPED ? text.charAt(0) : '?';
        }
        for (int code = 0x80; code < 256; code++) {
            startsPair[code] = hasPairs && code > 0x80 && characters[code] == '?';
            if (keepsControls && code < 0xA0 && characters[code] == '?') {
                characters[code] = (char) code;
            }
        }
        Pattern.compile("(\\w+)=(\\w+)")
                .matcher(corrections)
                .results()
                .forEach(pair ->
                        characters[Integer.parseInt(pair.group(1), 16)] = (char) Integer.parseInt(pair.group(2), 16));
    }

    @Override
    public void transcode(byte[] text, int offset, int length, ByteWriter utf8) {
        int end = offset + length;
        int at = offset;
        while (at < end) {
            int runStart = at;
            while (at < end && text[at] >= 0) {
                at++;
            }
            utf8.put(text, runStart, at - runStart);
            if (at < end) {
                int code = text[at++] & 0xFF;
                if (startsPair[code] && at < end) {
                    code = code << 8 | (text[at++] & 0xFF);
                }
                put(characters[code], utf8);
            }
        }
    }

    private static void put(char character, ByteWriter utf8) {
        if (character < 0x80) {
            utf8.put(character);
        } else if (character < 0x800) {
            utf8.put(0xC0 | character >> 6).put(0x80 | (character & 0x3F));
        } else {
            utf8.put(0xE0 | character >> 12).put(0x80 | (character >> 6 & 0x3F)).put(0x80 | (character & 0x3F));
        }
    }
}
