package dev.cistern.runtime.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.settings.Settings;
import dev.cistern.common.files.LocalFiles;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses and edits the text of a {@code .cfg} file: {@code key = value} lines and {@code #} comments. Nothing is
 * escaped, so a password or a name is written as it is. Cistern reads these files itself, because Karaf's reader drops
 * backslashes, decodes UTF-8 as Latin-1 and loses the key after a byte order mark.
 */
public final class ConfigText {

    private static final Pattern LINE_BREAK = Pattern.compile("\r\n|\r|\n");
    private static final Pattern ENTRY = Pattern.compile("([\\w.-]+)\\h*[=:](.*)", Pattern.DOTALL);
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\t]]");

    private ConfigText() {}

    /** Decodes UTF-8 with or without a byte order mark, and UTF-16 with one, as editors on Windows save text. */
    static String decode(byte[] bytes) {
        if (bytes.length > LocalFiles.MAX_SETTINGS_BYTES) {
            throw CisternException.invalid(
                    "The file is larger than " + (LocalFiles.MAX_SETTINGS_BYTES >> 10) + " KB", "Shorten it");
        }
        // The UTF-16 decoder consumes a byte order mark of either order, and yields a character for any other two
        // bytes.
        Charset charset = bytes.length >= 2 && new String(bytes, 0, 2, UTF_16).isEmpty() ? UTF_16 : UTF_8;
        try {
            String text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return text.startsWith("\uFEFF") ? text.substring(1) : text;
        } catch (CharacterCodingException e) {
            throw CisternException.invalid("The file is not in UTF-8", "Save it as UTF-8")
                    .because(e);
        }
    }

    static Map<String, String> parse(String text) {
        Map<String, String> settings = new LinkedHashMap<>();
        List<String> lines = lines(text);
        for (int i = 0; i < lines.size(); i++) {
            String line = trim(lines.get(i));
            if (line.isEmpty() || line.startsWith("#") || line.startsWith("!")) {
                continue;
            }
            Matcher entry = ENTRY.matcher(line);
            // The error does not quote the line, which may contain a password.
            if (!entry.matches() || CONTROL.matcher(line).find()) {
                throw CisternException.invalid(
                        "Line " + (i + 1) + " is not a setting", "Write each as key = value on one line, in UTF-8");
            }
            if (settings.put(Settings.normalizeKey(entry.group(1)), trim(entry.group(2))) != null) {
                throw CisternException.invalid(
                        "Line " + (i + 1) + " sets " + entry.group(1) + " a second time", "Keep one of the two");
            }
        }
        return settings;
    }

    /** Rewrites a file's text to contain exactly these settings. Comments and the order of lines are kept. */
    static String edit(String text, Map<String, String> settings) {
        Map<String, String> unwritten = new LinkedHashMap<>(settings);
        StringBuilder edited = new StringBuilder();
        for (String line : lines(text)) {
            String trimmed = trim(line);
            Matcher entry = ENTRY.matcher(trimmed);
            if (trimmed.isEmpty() || trimmed.startsWith("#")) {
                edited.append(line).append('\n');
            } else if (entry.matches() && unwritten.containsKey(Settings.normalizeKey(entry.group(1)))) {
                String value = unwritten.remove(Settings.normalizeKey(entry.group(1)));
                edited.append(entry.group(1) + " = " + value + "\n");
            }
        }
        unwritten.forEach((key, value) -> edited.append(key + " = " + value + "\n"));
        return edited.toString();
    }

    /**
     * Trims keys and values and folds the keys' case. Refuses a setting that would not read back unchanged from a file.
     */
    public static Map<String, String> normalize(Map<String, String> settings) {
        Map<String, String> normalized = new LinkedHashMap<>();
        settings.forEach((givenKey, value) -> {
            String key = Settings.normalizeKey(trim(givenKey));
            if (!key.matches("[\\w.-]{1,100}")) {
                throw CisternException.invalid(
                        "A setting's key is empty, too long or holds special characters",
                        "Use keys such as retention.time");
            }
            boolean paddedSecret =
                    key.equals(StoreKeys.PASSWORD.key()) && !trim(value).equals(value);
            if (paddedSecret || CONTROL.matcher(trim(value)).find()) {
                throw CisternException.invalid(
                        "The setting " + key
                                + " holds a line break or a control character, or is a password with a space at an end",
                        "Remove it, or keep the value in a file and give $[secret:file]");
            }
            if (normalized.put(key, trim(value)) != null) {
                throw CisternException.invalid("The setting " + key + " is given twice", "Keep one of the two");
            }
        });
        return normalized;
    }

    private static String trim(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isSpace(text.charAt(start))) {
            start++;
        }
        while (start < end && isSpace(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    private static boolean isSpace(char character) {
        return Character.isWhitespace(character) || Character.isSpaceChar(character);
    }

    private static List<String> lines(String text) {
        return text.isEmpty() ? List.of() : LINE_BREAK.splitAsStream(text).toList();
    }
}
