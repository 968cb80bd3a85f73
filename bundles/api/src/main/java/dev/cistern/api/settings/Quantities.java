package dev.cistern.api.settings;

import static java.util.Objects.requireNonNullElse;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigValueFactory;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses durations and sizes with HOCON's parser. Text that is ambiguous or out of range yields an empty result. */
final class Quantities {
    private static final String KEY = "value";
    private static final Duration MAX_DURATION = Duration.ofDays(365_000);
    private static final Pattern TERM = Pattern.compile("\\G(\\d{1,12}(?:\\.\\d{1,9})?) ?([a-z]+) ?");
    private static final Pattern SIZE = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?) ?(?:([kmgt])i?)?(?:b|bytes?)?");

    private Quantities() {}

    /** Parses one or more terms, such as {@code 7 days} or {@code 1h30m}. Only 0 may omit its unit. */
    static Optional<Duration> parseDuration(String text) {
        if (text.equals("0")) {
            return Optional.of(Duration.ZERO);
        }
        Duration sum = Duration.ZERO;
        Matcher term = TERM.matcher(normalize(text));
        try {
            while (term.find()) {
                Config value =
                        value(term.group(1) + term.group(2).replaceFirst("^(s)ecs?$|^(m)ins?$|^(h)rs?$", "$1$2$3"));
                // HOCON counts in nanoseconds and silently saturates at 292 years, so days and weeks are parsed as a
                // period.
                sum = sum.plus(
                        term.group().matches("\\d+ ?[dw].*")
                                ? Duration.ofDays(value.getPeriod(KEY).get(ChronoUnit.DAYS))
                                : value.getDuration(KEY));
                if (term.end() == term.regionEnd()) {
                    return Optional.of(sum).filter(total -> total.compareTo(MAX_DURATION) <= 0);
                }
            }
            return Optional.empty();
        } catch (ConfigException | ArithmeticException e) {
            return Optional.empty();
        }
    }

    /** Parses a size. {@code 10G}, {@code 10GB} and {@code 10GiB} all use powers of 1024, like HOCON's {@code 10G}. */
    static Optional<Long> parseSize(String text) {
        Matcher size = SIZE.matcher(normalize(text));
        try {
            return size.matches()
                    ? Optional.of(value(size.group(1)
                                    + requireNonNullElse(size.group(2), "").toUpperCase(Locale.ROOT))
                            .getBytes(KEY))
                    : Optional.empty();
        } catch (ConfigException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static String normalize(String text) {
        return text.toLowerCase(Locale.ROOT).replaceAll("\\h+", " ");
    }

    private static Config value(String text) {
        return ConfigValueFactory.fromAnyRef(text).atKey(KEY);
    }
}
