package dev.cistern.runtime.config;

import dev.cistern.api.CisternException;
import dev.cistern.api.LoginRefusedException;
import dev.cistern.api.settings.Setting;
import dev.cistern.common.url.SourceUrl;
import java.net.URL;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Masks passwords wherever settings are shown, and restores them when a client sends masked settings back. */
public final class Secrets {
    private static final String MASK = "********";
    private static final String URL = StoreKeys.URL.key();
    private static final String USER = StoreKeys.USER.key();
    private static final String PASSWORD = StoreKeys.PASSWORD.key();

    private static final Pattern SECRET_KEY =
            Pattern.compile("password|secret|(.*\\.)(password|passphrase|secret|jaas\\.config|keystore\\.key)");

    private Secrets() {}

    /** Masks the secrets, and also the value of any unknown key, which may be a misspelt "password". */
    public static Map<String, String> masked(Map<String, String> written, List<Setting<?>> settings) {
        List<String> known = KnownKeys.of(settings);
        Map<String, String> shown = new LinkedHashMap<>(extractCredentials(written));
        shown.replaceAll((key, value) -> isSecret(key) || !known.contains(key)
                ? MASK
                : key.equals(URL) ? maskedUrl(value) : maskedPassword(value));
        return shown;
    }

    /** Refuses a password inside another setting's value, since errors and logs show such values. */
    static void refuseMisplaced(Map<String, String> settings) {
        settings.forEach((key, value) -> {
            if (!isSecret(key) && !key.equals(URL) && !maskedPassword(value).equals(value)) {
                throw CisternException.invalid(
                        "The value of " + key + " holds a password", "Give each setting on its own, as key=value");
            }
        });
    }

    /** Adds the likely cause to a refused login, if the password seems to include quotes or a comment by mistake. */
    public static CisternException explainLogin(CisternException failure, String password) {
        return passwordHint(password)
                .filter(hint -> LoginRefusedException.isBehind(failure))
                .map(hint -> CisternException.fatal(failure.reason(), hint).because(failure))
                .orElse(failure);
    }

    /** Advice for a password that seems to be written in the syntax of another file format. */
    public static Optional<String> passwordHint(String password) {
        if (password.matches(".*\\h#.*")) {
            return Optional.of(
                    "The password goes on after a #, which starts a comment only at the start of a line; move the comment to a line of its own");
        }
        return password.matches("([\"'`]).*\\1|[“‘].*[”’]")
                ? Optional.of("The password is in quotes, which count as part of it; write it without them")
                : Optional.empty();
    }

    /** The settings after a change that replaces all of them. An omitted password is kept. */
    public static Map<String, String> replace(Map<String, String> written, Map<String, String> given) {
        return change(written, given, PASSWORD::equals);
    }

    /** The settings after a change of some of them. An empty value removes its key. */
    public static Map<String, String> merge(Map<String, String> written, Map<String, String> given) {
        return change(written, given, key -> true);
    }

    /** A given value that is still masked stands for the value that is already written. */
    private static Map<String, String> change(
            Map<String, String> written, Map<String, String> given, Predicate<String> keptIfOmitted) {
        Map<String, String> old = extractCredentials(written);
        Map<String, String> result = new LinkedHashMap<>(old);
        result.keySet().removeIf(keptIfOmitted.negate());
        extractCredentials(ConfigText.normalize(given)).forEach((key, value) -> {
            String previous = old.getOrDefault(key, "");
            boolean isStillMasked = value.equals(MASK) || (key.equals(URL) && value.equals(maskedUrl(previous)));
            result.put(key, isStillMasked ? previous : value);
        });
        result.values().removeIf(String::isEmpty);
        return ConfigText.normalize(result);
    }

    private static boolean isSecret(String key) {
        return SECRET_KEY.matcher(key).matches();
    }

    /** Moves the user and the password out of the URL into their own keys, unless those keys are already set. */
    static Map<String, String> extractCredentials(Map<String, String> settings) {
        Map<String, String> extracted = new LinkedHashMap<>(settings);
        SourceUrl.tryParse(settings.getOrDefault(URL, "")).ifPresent(url -> {
            extracted.put(URL, url.withoutCredentials());
            Map.of(USER, url.user(), PASSWORD, url.password()).forEach((key, value) -> {
                if (!value.isEmpty()
                        && !value.equals(MASK)
                        && settings.getOrDefault(key, "").isEmpty()) {
                    extracted.put(key, value);
                }
            });
        });
        return extracted;
    }

    /** Masks by pattern, for a URL that cannot be parsed because it is malformed or contains placeholders. */
    private static String maskedUrl(String url) {
        return url.replaceFirst("(?i)(pass\\w*|pwd)\\h*=.*", "$1=" + MASK)
                .replaceFirst("^([a-zA-Z:]+://)?.*@", "$1" + MASK + "@");
    }

    private static String maskedPassword(String value) {
        return value.replaceFirst("(?i)\\b(password|pwd)\\h*=.*", "$1=" + MASK);
    }
}
