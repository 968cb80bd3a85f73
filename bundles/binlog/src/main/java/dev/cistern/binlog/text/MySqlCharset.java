package dev.cistern.binlog.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteWriter;
import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A character set of the server. Each names the JDK's nearest set, its collation ids, and the codes at which MySQL's
 * mapping to Unicode differs from the JDK's. One with no JDK name cannot be read.
 */
public enum MySqlCharset {
    BINARY("UTF-8", 1, "63"),
    UTF8MB3("UTF-8", 3, "33 76 83 192-215 223"),
    UTF8MB4("UTF-8", 4, "45 46 224-247 255-323"),
    UCS2("UTF-16BE", 2, "35 90 128-151 159"),
    UTF16("UTF-16BE", 4, "54 55 101-124"),
    UTF16LE("UTF-16LE", 4, "56 62"),
    UTF32("UTF-32BE", 4, "60 61 160-183"),

    ASCII("US-ASCII", 1, "11 65"),
    LATIN1("windows-1252", 1, "5 8 15 31 47-49 94"),
    LATIN2("ISO-8859-2", 1, "2 9 21 27 77"),
    LATIN5("ISO-8859-9", 1, "30 78"),
    LATIN7("ISO-8859-13", 1, "20 41 42 79"),
    GREEK("ISO-8859-7", 1, "25 70", "a1=2bd a2=2bc"),
    HEBREW("ISO-8859-8", 1, "16 71", "af=203e"),
    CP1250("windows-1250", 1, "26 34 44 66 99"),
    CP1251("windows-1251", 1, "14 23 50-52"),
    CP1256("windows-1256", 1, "57 67"),
    CP1257("windows-1257", 1, "29 58 59"),
    CP850("IBM850", 1, "4 80"),
    CP852("IBM852", 1, "40 81"),
    CP866("IBM866", 1, "36 68", "fc=207f fd=b2"),
    KOI8R("KOI8-R", 1, "7 74"),
    KOI8U("KOI8-U", 1, "22 75", "95=2022"),
    MACCE("x-MacCentralEurope", 1, "38 43"),
    MACROMAN("x-MacRoman", 1, "39 53"),
    TIS620("TIS-620", 1, "18 89", "a0=fffd db=fffd dc=fffd dd=fffd de=fffd fc=fffd fd=fffd fe=fffd ff=fffd"),

    BIG5(
            "Big5",
            2,
            "1 84",
            "f9d6=7881 f9d7=92b9 f9d8=88cf f9d9=58bb f9da=6052 f9db=7ca7 f9dc=5afa"
                    + " a15a=fffd a1c3=fffd a1c5=fffd a1fe=fffd a240=fffd a2cc=fffd a2ce=fffd"),
    CP932("windows-31j", 2, "95 96"),
    EUCKR("x-windows-949", 2, "19 85"),
    GB2312("GB2312", 2, "24 86"),
    GBK("x-mswin-936", 2, "28 87"),
    SJIS("Shift_JIS", 2, "13 88", "815c=2015 815f=5c"),

    ARMSCII8("", 1, "32 64"),
    DEC8("", 1, "3 69"),
    EUCJPMS("", 3, "97 98"),
    GB18030("", 4, "248-250"),
    GEOSTD8("", 1, "92 93"),
    HP8("", 1, "6 72"),
    KEYBCS2("", 1, "37 73"),
    SWE7("", 1, "10 82"),
    UJIS("", 3, "12 91"),
    /** Any set that is not listed here. */
    UNKNOWN("", 1, "0");

    private static final Map<Integer, MySqlCharset> BY_COLLATION = new HashMap<>();
    private static final Map<MySqlCharset, Transcoder> TRANSCODERS = new ConcurrentHashMap<>();

    static {
        for (MySqlCharset charset : values()) {
            for (String range : charset.collations.split(" ", -1)) {
                String[] ends = range.split("-", -1);
                IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
                        .forEach(id -> BY_COLLATION.put(id, charset));
            }
        }
    }

    private final String jdkName;
    private final int maxBytes;
    private final String collations;
    private final String corrections;

    MySqlCharset(String jdkName, int maxBytes, String collations) {
        this(jdkName, maxBytes, collations, "");
    }

    MySqlCharset(String jdkName, int maxBytes, String collations, String corrections) {
        this.jdkName = jdkName;
        this.maxBytes = maxBytes;
        this.collations = collations;
        this.corrections = corrections;
    }

    public static MySqlCharset ofCollation(int id) {
        return BY_COLLATION.getOrDefault(id, UNKNOWN);
    }

    public static MySqlCharset named(String name) {
        String wanted = name.equalsIgnoreCase("utf8") ? "utf8mb3" : name;
        return Stream.of(values())
                .filter(charset -> charset.name().equalsIgnoreCase(wanted))
                .findAny()
                .orElse(UNKNOWN);
    }

    /** The most bytes that one character takes. */
    public int maxBytes() {
        return maxBytes;
    }

    public boolean isReadable() {
        return !jdkName.isEmpty();
    }

    /** Whether its bytes can be stored as they are. */
    public boolean needsNoTranscoding() {
        return jdkName.equals("UTF-8");
    }

    /** Turns its text into UTF-8. */
    public Transcoder transcoder() {
        if (!isReadable()) {
            throw CisternException.fatal(
                    "The character set " + name().toLowerCase(Locale.ROOT) + " cannot be read",
                    "Leave the column out with exclude.columns, or the table with exclude");
        }
        return TRANSCODERS.computeIfAbsent(this, unused -> newTranscoder());
    }

    /** Decodes a statement or a label. ASCII passes in any set that a connection may use. */
    public String decode(byte[] text) {
        if (needsNoTranscoding()
                || (!isReadable() && IntStream.range(0, text.length).allMatch(i -> text[i] >= 0))) {
            return new String(text, UTF_8);
        }
        ByteWriter utf8 = new ByteWriter(text.length);
        transcoder().transcode(text, 0, text.length, utf8);
        return utf8.toString();
    }

    private Transcoder newTranscoder() {
        Charset charset = Charset.forName(jdkName);
        if (jdkName.startsWith("UTF")) {
            // The JDK's UTF-32 decoder drops a leading U+FEFF, so give it one to drop.
            byte[] lead = this == UTF32 ? new byte[] {0, 0, (byte) 0xFE, (byte) 0xFF} : new byte[0];
            return (text, offset, length, out) -> out.putUtf8(new String(
                    new ByteWriter(lead.length + length)
                            .put(lead)
                            .put(text, offset, length)
                            .toByteArray(),
                    charset));
        }
        return new CodePage(charset, maxBytes == 2, corrections, this == LATIN1 || this == TIS620);
    }
}
