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

/**
 * Converts a character set whose codes have one to four bytes to UTF-8 with a lookup table. A code that has no Unicode
 * character becomes '?', as it does in a SELECT. Immutable once constructed.
 */
final class CodePage implements Transcoder {
    private static final char UNMAPPED = '\uFFFD';
    private static final Pattern CORRECTION = Pattern.compile("(\\w+)(?:-(\\w+))?=(\\w+)");
    /** The lead byte of a three-byte code in EUC. */
    private static final int THIRD_PLANE = 0x8F;

    private static final int FIRST_USER_ROW = 0xF5;
    private static final int FIRST_PRIVATE_CHARACTER = 0xE000;

    private final Charset charset;
    private final int maxBytes;
    /**
     * The character of each code. Two-byte codes start at 0x8000, and three-byte codes have their lead byte replaced by
     * 1.
     */
    private final char[] characters;

    private final Map<Integer, Character> fourByteCorrections = new HashMap<>();
    private final boolean[] isLeadByte = new boolean[256];
    private final BitSet encodable = new BitSet();
    private final boolean extendsAscii;
    /** The codes whose character another code has too. Two keys that differ only in such codes would become equal. */
    private final BitSet ambiguous;

    /**
     * Builds the table from the JDK's character set, and then applies MySQL's differences.
     *
     * @param corrections entries in hex, either {@code code=character} or {@code first-last=character}. A range maps to
     *     consecutive characters, except that a range mapped to {@code 3f} ('?') is unmapped as a whole.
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
            isLeadByte[code] = maxBytes > 1 && characters[code] == '?';
        }
        if (maxBytes == 3) {
            mapUserRows();
        }
        CORRECTION.matcher(corrections).results().forEach(this::applyCorrection);
        extendsAscii = IntStream.range(0, 0x80).allMatch(code -> characters[code] == code);
        CharBuffer.wrap(characters).chars().forEach(encodable::set);
        ambiguous = findAmbiguousCodes();
    }

    boolean canEncode(int codePoint) {
        return maxBytes == 4 || encodable.get(codePoint);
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
        int position = offset;
        while (position < end) {
            int runStart = position;
            while (extendsAscii && position < end && text[position] >= 0) {
                position++;
            }
            utf8.put(text, runStart, position - runStart);
            if (position < end) {
                position += transcodeOne(text, position, end - position, inKey, utf8);
            }
        }
    }

    /** Converts one character, and returns the length of its code in bytes. */
    private int transcodeOne(byte[] text, int position, int remaining, boolean inKey, ByteWriter utf8) {
        int first = text[position] & 0xFF;
        if (!isLeadByte[first] || remaining < 2) {
            put(first, inKey, utf8);
            return 1;
        }
        int second = text[position + 1] & 0xFF;
        if (maxBytes == 3 && first == THIRD_PLANE && remaining >= 3) {
            put(1 << 16 | second << 8 | (text[position + 2] & 0xFF), inKey, utf8);
            return 3;
        }
        if (maxBytes == 4 && second <= '9' && remaining >= 4) {
            Character corrected = fourByteCorrections.get(ByteBuffer.wrap(text).getInt(position));
            String character = corrected != null
                    ? corrected.toString()
                    : new String(text, position, 4, charset).replaceAll("\uFFFD.*", "?");
            if (inKey && character.equals("?")) {
                throw ambiguousKey(ByteBuffer.wrap(text).getInt(position));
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

    private void applyCorrection(MatchResult correction) {
        long first = Long.parseLong(correction.group(1), 16);
        long last = Long.parseLong(requireNonNullElse(correction.group(2), correction.group(1)), 16);
        int base = Integer.parseInt(correction.group(3), 16);
        for (long code = first; code <= last; code++) {
            char character = (char) (base == '?' ? base : base + code - first);
            if (code >> 24 != 0) {
                fourByteCorrections.put((int) code, character);
            } else {
                characters[(int) (code >> 16 == 0 ? code : 1 << 16 | (code & 0xFFFF))] = character;
            }
        }
    }

    /**
     * Where several codes share a character, keys may use only one: the code that the JDK encodes the character as, or
     * else the lowest. Returns all the others.
     */
    private BitSet findAmbiguousCodes() {
        Map<Character, Integer> canonicalCodes = new HashMap<>();
        BitSet ambiguousCodes = new BitSet();
        for (int code = 0; code < characters.length; code++) {
            char character = characters[code];
            Integer other = canonicalCodes.putIfAbsent(character, code);
            if (other != null) {
                boolean preferred = character != '?'
                        && new BigInteger(1, String.valueOf(character).getBytes(charset)).intValue() == code;
                ambiguousCodes.set(preferred ? other : code);
                canonicalCodes.put(character, preferred ? code : other);
            }
        }
        return ambiguousCodes;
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
                        + ", which has no Unicode character of its own, so two rows could get the same key",
                "Exclude the table; or convert the column to utf8mb4, resume with cdc:reposition and take a snapshot");
    }
}
