package dev.cistern.runtime.config;

import dev.cistern.api.reader.SourceUrl;
import dev.cistern.api.settings.Setting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
        List<String> known = settings.stream().map(Setting::key).toList();
        Map<String, String> shown = new LinkedHashMap<>(liftCredentials(written));
        shown.replaceAll((key, value) ->
                isSecret(key) || !known.contains(key) ? MASK : key.equals(URL) ? maskedUrl(value) : value);
        return shown;
    }

    /** Whether some settings hold a secret, or the name of one. */
    static boolean areIn(Map<String, String> written) {
        String url = written.getOrDefault(URL, "");
        return written.keySet().stream().anyMatch(Secrets::isSecret)
                || !maskedUrl(url).equals(url);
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
        return url.replaceFirst("^([a-zA-Z:]+://)?.*@", "$1" + MASK + "@")
                .replaceFirst("(?i)(pass\\w*|pwd)=.*", "$1=" + MASK);
    }
}
