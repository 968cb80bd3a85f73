package dev.cistern.mysql.charset;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A set whose codes of one to four bytes are looked up. A code without a Unicode character reads as ?, as in SELECT. */
final class CodePage implements Transcoder {
    private static final char UNMAPPED = '\uFFFD';
    private static final Pattern CORRECTION = Pattern.compile("(\\w+)(?:-(\\w+))?=(\\w+)");
    /** In EUC, what starts a code of three bytes. */
    private static final int THIRD_PLANE = 0x8F;

    private static final int FIRST_USER_ROW = 0xF5;
    private static final int FIRST_PRIVATE_CHARACTER = 0xE000;

    private final Charset charset;
    private final int maxBytes;
    /** By code. Those of two bytes start at 0x8000, and those of three have their first byte replaced by 1. */
    private final char[] characters;

    private final Map<Integer, Character> longCorrections = new HashMap<>();
    private final boolean[] startsPair = new boolean[256];
    private final BitSet repertoire = new BitSet();
    private final boolean extendsAscii;
    private final BitSet ambiguous;

    /**
     * Starts from the JDK's set.
     *
     * @param corrections each a code and its character, or a range of codes and the character of the first, in hex
     */
    CodePage(Charset charset, int maxBytes, String corrections) {
        this.charset = charset;
        this.maxBytes = maxBytes;
        characters = new char[maxBytes == 1 ? 1 << 8 : maxBytes == 3 ? 1 << 17 : 1 << 16];
        for (int code = 0; code < characters.length; code++) {
            byte[] bytes = {(byte) THIRD_PLANE, (byte) (code >> 8), (byte) code};
            int length = code < 1 << 8 ? 1 : code < 1 << 16 ? 2 : 3;
            String text = new String(bytes, bytes.length - length, length, charset);
            characters[code] = text.length() == 1 && text.charAt(0) != UNMAPPED ? text.charAt(0) : '?';
        }
        for (int code = 0x81; code < 256; code++) {
            startsPair[code] = maxBytes > 1 && characters[code] == '?';
        }
        if (maxBytes == 3) {
            mapUserRows();
        }
        CORRECTION.matcher(corrections).results().forEach(this::correct);
        extendsAscii = IntStream.range(0, 0x80).allMatch(code -> characters[code] == code);
        CharBuffer.wrap(characters).chars().forEach(repertoire::set);
        ambiguous = findAmbiguousCodes();
    }

    /** Whether the set has a code for a character. */
    boolean holds(int codePoint) {
        return maxBytes == 4 || repertoire.get(codePoint);
    }

    @Override
    public Transcoder forKeys() {
        return (text, offset, length, utf8) -> transcode(text, offset, length, true, utf8);
    }

    @Override
    public void transcode(byte[] text, int offset, int length, ByteWriter utf8) {
        transcode(text, offset, length, false, utf8);
    }

    private void transcode(byte[] text, int offset, int length, boolean inKey, ByteWriter utf8) {
        int end = offset + length;
        int at = offset;
        while (at < end) {
            int runStart = at;
            while (extendsAscii && at < end && text[at] >= 0) {
                at++;
            }
            utf8.put(text, runStart, at - runStart);
            if (at < end) {
                at += transcodeOne(text, at, end - at, inKey, utf8);
            }
        }
    }

    /** Returns the code's length. */
    private int transcodeOne(byte[] text, int at, int left, boolean inKey, ByteWriter utf8) {
        int first = text[at] & 0xFF;
        if (!startsPair[first] || left < 2) {
            put(first, inKey, utf8);
            return 1;
        }
        int second = text[at + 1] & 0xFF;
        if (maxBytes == 3 && first == THIRD_PLANE && left >= 3) {
            put(1 << 16 | second << 8 | (text[at + 2] & 0xFF), inKey, utf8);
            return 3;
        }
        if (maxBytes == 4 && second <= '9' && left >= 4) {
            Character corrected = longCorrections.get(ByteBuffer.wrap(text).getInt(at));
            String character = corrected != null
                    ? corrected.toString()
                    : new String(text, at, 4, charset).replaceAll("\uFFFD.*", "?");
            if (inKey && character.equals("?")) {
                throw ambiguousKey(ByteBuffer.wrap(text).getInt(at));
            }
            utf8.putUtf8(character);
            return 4;
        }
        put(first << 8 | second, inKey, utf8);
        return 2;
    }

    /** MySQL maps the last ten rows of both planes of EUC to the private use area. */
    private void mapUserRows() {
        char next = FIRST_PRIVATE_CHARACTER;
        for (int plane = 0; plane < 2; plane++) {
            for (int row = FIRST_USER_ROW; row < 0xFF; row++) {
                for (int cell = 0xA1; cell < 0xFF; cell++) {
                    characters[plane << 16 | row << 8 | cell] = next++;
                }
            }
        }
    }

    private void correct(MatchResult correction) {
        long first = Long.parseLong(correction.group(1), 16);
        long last = Long.parseLong(requireNonNullElse(correction.group(2), correction.group(1)), 16);
        int base = Integer.parseInt(correction.group(3), 16);
        for (long code = first; code <= last; code++) {
            char character = (char) (base == '?' ? base : base + code - first);
            if (code >> 24 != 0) {
                longCorrections.put((int) code, character);
            } else {
                characters[(int) (code >> 16 == 0 ? code : 1 << 16 | (code & 0xFFFF))] = character;
            }
        }
    }

    /** Of the codes that share a character, keys may use the one that Unicode converts to, or else the lowest. */
    private BitSet findAmbiguousCodes() {
        Map<Character, Integer> usual = new HashMap<>();
        BitSet found = new BitSet();
        for (int code = 0; code < characters.length; code++) {
            char character = characters[code];
            Integer other = usual.putIfAbsent(character, code);
            if (other != null) {
                boolean preferred = character != '?'
                        && new BigInteger(1, String.valueOf(character).getBytes(charset)).intValue() == code;
                found.set(preferred ? other : code);
                usual.put(character, preferred ? code : other);
            }
        }
        return found;
    }

    private void put(int code, boolean inKey, ByteWriter utf8) {
        if (inKey && ambiguous.get(code)) {
            throw ambiguousKey(code);
        }
        Transcoder.put(characters[code], utf8);
    }

    private static CisternException ambiguousKey(int code) {
        return CisternException.fatal(
                "A key holds the code 0x" + Integer.toHexString(code)
                        + ", which has no Unicode character of its own, so two rows could become one",
                "Exclude the table; or convert the column to utf8mb4, go on with cdc:reposition and take a snapshot");
    }
}
