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
import java.util.regex.Pattern;

/** Keeps passwords out of what is shown, and in what is stored when a caller sends back what it was shown. */
public final class Secrets {
    private static final String MASK = "********";
    private static final String URL = StoreKeys.URL.key();
    private static final String USER = StoreKeys.USER.key();
    private static final String PASSWORD = StoreKeys.PASSWORD.key();

    private static final Pattern SECRET_KEY =
            Pattern.compile("password|(.*\\.)(password|passphrase|secret|jaas\\.config|keystore\\.key)");

    private Secrets() {}

    /** Masks the secrets, and the value of any unknown key: it may be a misspelt "password". */
    public static Map<String, String> masked(Map<String, String> written, List<Setting<?>> settings) {
        List<String> known = KnownKeys.of(settings);
        Map<String, String> shown = new LinkedHashMap<>(liftCredentials(written));
        shown.replaceAll((key, value) -> isSecret(key) || !known.contains(key)
                ? MASK
                : key.equals(URL) ? maskedUrl(value) : maskedPassword(value));
        return shown;
    }

    /** Refuses a password that has slipped into another setting, since errors and logs show the values of those. */
    static void refuseMisplaced(Map<String, String> settings) {
        settings.forEach((key, value) -> {
            if (!isSecret(key) && !key.equals(URL) && !maskedPassword(value).equals(value)) {
                throw CisternException.invalid(
                        "The value of " + key + " holds a password", "Give each setting on its own, as key=value");
            }
        });
    }

    /** Adds the likely cause to a refused login, if the password looks as if it was typed for another file format. */
    public static CisternException explainLogin(CisternException failure, String password) {
        return doubtAbout(password)
                .filter(doubt -> LoginRefusedException.isBehind(failure))
                .map(doubt -> CisternException.fatal(failure.reason(), doubt).because(failure))
                .orElse(failure);
    }

    public static Optional<String> doubtAbout(String password) {
        if (password.matches(".*\\h#.*")) {
            return Optional.of(
                    "The password goes on after a #, which starts a comment only at the start of a line; move the comment to a line of its own");
        }
        return password.matches("([\"'`]).*\\1|[“‘].*[”’]")
                ? Optional.of("The password is in quotes, which count as part of it; write it without them")
                : Optional.empty();
    }

    /** The settings after a change, which either replaces them all or adds to them. */
    public static Map<String, String> changed(Map<String, String> written, Map<String, String> given, boolean replace) {
        Map<String, String> old = liftCredentials(written);
        Map<String, String> result = new LinkedHashMap<>(old);
        if (replace) {
            result.keySet().removeIf(key -> !key.equals(PASSWORD));
        }
        liftCredentials(ConfigText.tidy(given)).forEach((key, value) -> {
            String former = old.getOrDefault(key, "");
            boolean echo = value.equals(MASK) || (key.equals(URL) && value.equals(maskedUrl(former)));
            result.put(key, echo ? former : value);
        });
        result.values().removeIf(String::isEmpty);
        return ConfigText.tidy(result);
    }

    private static boolean isSecret(String key) {
        return SECRET_KEY.matcher(key).matches();
    }

    /** Moves a user and a password from the URL to their own keys, which win. */
    static Map<String, String> liftCredentials(Map<String, String> settings) {
        Map<String, String> lifted = new LinkedHashMap<>(settings);
        SourceUrl.tryParse(settings.getOrDefault(URL, "")).ifPresent(url -> {
            lifted.put(URL, url.withoutCredentials());
            Map.of(USER, url.user(), PASSWORD, url.password()).forEach((key, value) -> {
                if (!value.isEmpty()
                        && !value.equals(MASK)
                        && settings.getOrDefault(key, "").isEmpty()) {
                    lifted.put(key, value);
                }
            });
        });
        return lifted;
    }

    /** For a URL that is malformed or holds placeholders, so that its parts are not known. */
    private static String maskedUrl(String url) {
        return url.replaceFirst("(?i)(pass\\w*|pwd)\\h*=.*", "$1=" + MASK)
                .replaceFirst("^([a-zA-Z:]+://)?.*@", "$1" + MASK + "@");
    }

    private static String maskedPassword(String value) {
        return value.replaceFirst("(?i)\\b(password|pwd)\\h*=.*", "$1=" + MASK);
    }
}
