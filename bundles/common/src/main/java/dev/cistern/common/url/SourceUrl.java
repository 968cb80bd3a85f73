package dev.cistern.common.url;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.Source;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parsed parts of a {@code url} setting. Error messages never include the URL, because it may contain a password.
 *
 * @param port -1 if the URL has no port
 * @param otherServers the hosts after the first, in a URL such as {@code mysql://one:3306,two:3306}
 * @param options the query parameters, except for the user and the password
 * @param withoutCredentials the URL with the user and the password removed
 */
public record SourceUrl(
        String scheme,
        String host,
        int port,
        List<Source.Server> otherServers,
        String path,
        Map<String, String> options,
        String user,
        String password,
        String withoutCredentials) {
    private static final String SCHEME = "(?<head>(?:jdbc:)?(?<scheme>[a-z][a-z0-9+.-]*)://)";
    private static final String OTHER_SERVERS = "(?<others>(?:, *(?:\\[[0-9a-f:.]+]|[\\w.-]+)(?::\\d{1,5})?){0,15})";
    private static final String LOCATION =
            "(?<location>(?:\\[(?<ipv6>[0-9a-f:.]+)]|(?<host>[\\w.-]*))(?::(?<port>\\d{1,5}))?" + OTHER_SERVERS
                    + "(?:/(?<path>[^?@]*))?)";
    private static final Pattern OTHER_SERVER = Pattern.compile(", *\\[?((?<=\\[)[^]]+|[^:,]+)]?(?::(\\d+))?");
    private static final String QUERY = "(?:\\?(?<query>[\\w.-]+=.*)?)?";
    /**
     * Matches the shortest credentials after which the rest is a valid URL, because people paste passwords that contain
     * an unescaped {@code @}, {@code /} or {@code ?}.
     */
    private static final Pattern URL = Pattern.compile(
            SCHEME + "(?:(?<user>[^:/?]*)(?::(?<password>.*?))?@)??" + LOCATION + QUERY, Pattern.CASE_INSENSITIVE);

    /** Oracle's {@code jdbc:oracle:thin:@} prefix, the only accepted form that is not a URL. */
    private static final Pattern THIN_DRIVER = Pattern.compile("^jdbc:oracle:thin:@(//)?", Pattern.CASE_INSENSITIVE);

    private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");
    /**
     * Finds options that follow a {@code ;} or {@code :}, as in SQL Server's and Db2's JDBC URLs, or an {@code &} that
     * was typed instead of the {@code ?}.
     */
    private static final Pattern PROPERTIES = Pattern.compile(
            "^([^?]*?)(?:;|&|:(?=[a-z]))([\\w.-]+=[^@]*|(?:user|password)=.*)$", Pattern.CASE_INSENSITIVE);

    /** Matches one option. A semicolon also separates options, but it ends a password only before {@code user=}. */
    private static final Pattern OPTION = Pattern.compile(
            "(?:([\\w.-]*(?:password|pwd))=(.*?)(?:&|;(?=user=)|$))|([^=&;]+)(?:=(.*?))?(?:&|;(?=[\\w.-]+=|$)|$)",
            Pattern.CASE_INSENSITIVE);

    private static final int MAX_LENGTH = 2048;

    public static SourceUrl parse(String text) {
        return tryParse(text)
                .orElseThrow(() -> CisternException.invalid(
                        "The setting url is not a URL, or its port is out of range",
                        "Write it like mysql://host:3306, without quotes"));
    }

    public static Optional<SourceUrl> tryParse(String text) {
        if (text.length() > MAX_LENGTH) {
            return Optional.empty();
        }
        String standard = THIN_DRIVER.matcher(text).replaceFirst("oracle://");
        Matcher properties = PROPERTIES.matcher(standard);
        Matcher url = URL.matcher(
                properties.matches()
                        ? properties.group(1) + "?" + properties.group(2).replaceFirst(";$", "")
                        : standard);
        if (!url.matches()) {
            return Optional.empty();
        }
        Map<String, String> options = new HashMap<>();
        StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
        for (Matcher option = OPTION.matcher(requireNonNullElse(url.group("query"), "")); option.find(); ) {
            int first = option.group(1) == null ? 3 : 1;
            String name = option.group(first);
            String value = requireNonNullElse(option.group(first + 1), "");
            if (name.matches("(?i)user|username|uid")) {
                options.put("user", decode(value));
            } else if (name.matches("(?i)password|pwd")) {
                options.put("password", decode(value));
            } else {
                options.put(name, decode(value));
                query.add(name + "=" + value);
            }
        }
        int port = portOf(url.group("port"));
        List<Source.Server> others = OTHER_SERVER
                .matcher(url.group("others"))
                .results()
                .map(server -> new Source.Server(server.group(1), portOf(server.group(2))))
                .toList();
        String user = requireNonNullElse(options.remove("user"), decode(url.group("user")));
        String password = requireNonNullElse(options.remove("password"), decode(url.group("password")));
        return Stream.concat(Stream.of(port), others.stream().map(Source.Server::port))
                        .anyMatch(each -> each == 0 || each > 0xFFFF)
                ? Optional.empty()
                : Optional.of(new SourceUrl(
                        url.group("scheme").toLowerCase(Locale.ROOT),
                        requireNonNullElse(url.group("ipv6"), url.group("host")),
                        port,
                        others,
                        decode(url.group("path")),
                        options,
                        user,
                        password,
                        url.group("head") + url.group("location") + query));
    }

    /** Omits the user and the password. */
    @Override
    public String toString() {
        return withoutCredentials;
    }

    /** Decodes percent escapes. A plus sign, and a percent sign that starts no valid escape, stay unchanged. */
    private static String decode(@Nullable String text) {
        return ESCAPES.matcher(requireNonNullElse(text, ""))
                .replaceAll(escapes -> Matcher.quoteReplacement(URLDecoder.decode(escapes.group(), UTF_8)));
    }

    private static int portOf(@Nullable String digits) {
        return digits == null ? -1 : Integer.parseInt(digits);
    }
}
