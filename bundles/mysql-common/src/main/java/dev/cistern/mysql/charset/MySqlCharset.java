package dev.cistern.mysql.charset;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.nio.charset.Charset;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A MySQL character set. Each constant gives the closest JDK character set, the maximum bytes per character, the
 * collation ids, and the codes for which MySQL's mapping to Unicode differs from the JDK's (see {@link CodePage}). The
 * schema history stores the constants' names.
 */
public enum MySqlCharset {
    BINARY("UTF-8", 1, "63"),
    UTF8MB3("UTF-8", 3, "33 76 83 192-215 223 576-578 2048-2303"),
    UTF8MB4("UTF-8", 4, "45 46 224-247 255-323 608-610 2304-2559"),
    UCS2("UTF-16BE", 2, "35 90 128-151 159 640-642 2560-2815"),
    UTF16("UTF-16BE", 4, "54 55 101-124 672-674 2816-3071"),
    UTF16LE("UTF-16LE", 4, "56 62"),
    UTF32("UTF-32BE", 4, "60 61 160-183 736-738 3072-3327"),

    ASCII("US-ASCII", 1, "11 65"),
    LATIN1("windows-1252", 1, "5 8 15 31 47-49 94", "81=81 8d=8d 8f-90=8f 9d=9d"),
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
    TIS620("TIS-620", 1, "18 89", "80-9f=80 a0=fffd db=fffd dc=fffd dd=fffd de=fffd fc=fffd fd=fffd fe=fffd ff=fffd"),

    ARMSCII8(
            "ISO-8859-1",
            1,
            "32 64",
            "a1=2741 a2=a7 a3=589 a4=29 a5=28 a6=bb a7=ab a8=2014 a9=2e aa=55d ab-ac=2c ad=55f ae=2026 af=55c"
                    + " b0=55b b1=55e b2=531 b3=561 b4=532 b5=562 b6=533 b7=563 b8=534 b9=564 ba=535 bb=565 bc=536 bd=566"
                    + " be=537 bf=567 c0=538 c1=568 c2=539 c3=569 c4=53a c5=56a c6=53b c7=56b c8=53c c9=56c ca=53d cb=56d"
                    + " cc=53e cd=56e ce=53f cf=56f d0=540 d1=570 d2=541 d3=571 d4=542 d5=572 d6=543 d7=573 d8=544 d9=574"
                    + " da=545 db=575 dc=546 dd=576 de=547 df=577 e0=548 e1=578 e2=549 e3=579 e4=54a e5=57a e6=54b e7=57b"
                    + " e8=54c e9=57c ea=54d eb=57d ec=54e ed=57e ee=54f ef=57f f0=550 f1=580 f2=551 f3=581 f4=552 f5=582"
                    + " f6=553 f7=583 f8=554 f9=584 fa=555 fb=585 fc=556 fd=586 fe=2019 ff=27"),
    DEC8(
            "ISO-8859-1",
            1,
            "3 69",
            "a4=3f a6=3f a8=a4 ac-af=3f b4=3f b8=3f be=3f d0=3f d7=152 dd=178 de=3f f0=3f f7=153 fd=ff fe-ff=3f"),
    GEOSTD8(
            "windows-1252",
            1,
            "92 93",
            "83=3f 88=3f 8a=3f 8c=3f 8e=3f 98-9a=3f 9c=3f 9e-9f=3f c0-c6=10d0 c7=10f1 c8-cd=10d7 ce=10f2"
                    + " cf-d4=10dd d5=10f3 d6-e1=10e3 e2=10f4 e3-e4=10ef e5=10f5 e6-fc=3f fd=2116 fe-ff=3f"),
    HP8(
            "ISO-8859-1",
            1,
            "6 72",
            "a1=c0 a2=c2 a3=c8 a4-a5=ca a6-a7=ce a8=b4 a9=2cb aa=2c6 ab=a8 ac=2dc ad=d9 ae=db af=20a4 b0=af b1=dd"
                    + " b2=fd b3=b0 b4=c7 b5=e7 b6=d1 b7=f1 b8=a1 b9=bf ba=a4 bb=a3 bc=a5 bd=a7 be=192 bf=a2 c0=e2 c1=ea"
                    + " c2=f4 c3=fb c4=e1 c5=e9 c6=f3 c7=fa c8=e0 c9=e8 ca=f2 cb=f9 cc=e4 cd=eb ce=f6 cf=fc d0=c5 d1=ee"
                    + " d2=d8 d3=c6 d4=e5 d5=ed d6=f8 d7=e6 d8=c4 d9=ec da=d6 db=dc dc=c9 dd=ef de=df df=d4 e0=c1 e1=c3"
                    + " e2=e3 e3=d0 e4=f0 e5=cd e6=cc e7=d3 e8=d2 e9=d5 ea=f5 eb-ec=160 ed=da ee=178 ef=ff f0=de f1=fe f2=b7"
                    + " f3-f4=b5 f5=be f6=2014 f7-f8=bc f9=aa fa=ba fb=ab fc=25a0 fd=bb fe=b1 ff=3f"),
    KEYBCS2(
            "IBM437",
            1,
            "37 73",
            "80=10c 83=10f 85=10e 86=164 87=10d 88=11b 89=11a 8a=139 8b=cd 8c=13e 8d=13a 8f=c1 91=17e 92=17d"
                    + " 95=d3 96=16f 97=da 98=fd 9b=160 9c=13d 9d=dd 9e=158 9f=165 a4=148 a5=147 a6=16e a7=d4 a8=161 a9=159"
                    + " aa=155 ab=154"),
    SWE7("US-ASCII", 1, "10 82", "40=c9 5b=c4 5c=d6 5d=c5 5e=dc 60=e9 7b=e4 7c=f6 7d=e5 7e=fc 7f=3f"),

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

    UJIS("EUC-JP", 3, "12 91", "a1bd=2015 a1c0=5c 8fa2b7=7e"),
    EUCJPMS("x-eucJP-Open", 3, "97 98", "a1bd=2015 a1c1=ff5e a1c2=2225 a1dd=ff0d a1f1-a1f2=ffe0 a2cc=ffe2 8fa2c3=ffe4"),
    /** MySQL implements GB 18030-2005, whereas a JDK implements the edition of 2000 or of 2022. */
    GB18030(
            "GB18030",
            4,
            "248-250",
            "a6d9-a6df=e78d a6ec-a6ed=e794 a6f3=e796 a8bc=1e3f fe59=e81e fe61=e826 fe66-fe67=e82b fe6d=e832"
                    + " fe7e=e843 fe90=e854 fea0=e864 8135f437=e7c7 82359037-82359039=9fb4 82359130-82359134=9fb7"
                    + " 84318236-84318239=fe10 84318330-84318335=fe14 8431a437=fffd"),

    /** A character set that is not listed here, or that was never declared. Only ASCII text can be decoded. */
    UNKNOWN("", 1, "0");

    /** In MariaDB, the id of a NO PAD collation is that of its padding counterpart plus this number. */
    private static final int NO_PAD = 1024;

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
        return BY_COLLATION.getOrDefault(id / NO_PAD == 1 ? id - NO_PAD : id, UNKNOWN);
    }

    public static MySqlCharset ofCollation(String name) {
        return named(name.split("_", 2)[0]);
    }

    public static MySqlCharset named(String name) {
        String canonicalName = name.equalsIgnoreCase("utf8") ? "utf8mb3" : name;
        return Stream.of(values())
                .filter(charset -> charset.name().equalsIgnoreCase(canonicalName))
                .findAny()
                .orElse(UNKNOWN);
    }

    /** The maximum number of bytes per character. */
    public int maxBytes() {
        return maxBytes;
    }

    public boolean isKnown() {
        return this != UNKNOWN;
    }

    /** Whether values are UTF-8 or binary, and so can be stored without conversion. */
    public boolean needsNoTranscoding() {
        return jdkName.equals("UTF-8");
    }

    /** Returns the shared converter from this character set to UTF-8. */
    public Transcoder transcoder() {

        return TRANSCODERS.computeIfAbsent(this, unused -> newTranscoder());
    }

    /** Returns the text as a column would store it, with '?' for each character that this character set lacks. */
    public String asStored(String text) {
        IntPredicate encodable = this == UTF8MB3 || this == UCS2
                ? Character::isBmpCodePoint
                : transcoder() instanceof CodePage page ? page::canEncode : character -> true;
        return text.codePoints()
                .map(character -> encodable.test(character) ? character : '?')
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
    }

    /** Decodes the bytes of a statement or of an ENUM or SET label. */
    public String decode(byte[] text) {
        if (needsNoTranscoding()) {
            return new String(text, UTF_8);
        }
        ByteWriter utf8 = new ByteWriter(text.length);
        transcoder().transcode(text, 0, text.length, utf8);
        return utf8.toString();
    }

    /** Copies ASCII text and rejects any other. A zero byte is rejected too, because it suggests UTF-16 or UTF-32. */
    private static void copyAscii(byte[] text, int offset, int length, ByteWriter utf8) {
        if (IntStream.range(offset, offset + length).anyMatch(i -> text[i] <= 0)) {
            throw CisternException.fatal(
                    "A value is not ASCII, and the character set of its column is not known",
                    "Give its table's definition, with the character set, in a schema file");
        }
        utf8.put(text, offset, length);
    }

    /**
     * Converts fixed-width code points. A column can hold lone surrogates, which the server's conversion keeps and the
     * JDK's would replace.
     */
    private static Transcoder ofCodePoints(int width) {
        return (text, offset, length, utf8) -> {
            for (ByteReader in = new ByteReader(text, offset, length); in.remaining() >= width; ) {
                Transcoder.put((int) in.bigEndian(width), utf8);
            }
        };
    }

    private Transcoder newTranscoder() {
        if (!isKnown()) {
            return MySqlCharset::copyAscii;
        }
        if (this == UCS2 || this == UTF32) {
            return ofCodePoints(maxBytes);
        }
        Charset charset = Charset.forName(jdkName);
        if (jdkName.startsWith("UTF")) {
            return (text, offset, length, out) -> out.putUtf8(new String(text, offset, length, charset));
        }
        return new CodePage(charset, maxBytes, corrections);
    }
}
