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

/** Reads durations and sizes with HOCON's parser. Each method gives nothing for text that is ambiguous or out of range. */
final class Quantities {
    private static final String KEY = "value";
    private static final Duration LONGEST = Duration.ofDays(365_000);
    private static final Pattern TERM = Pattern.compile("\\G(\\d{1,12}(?:\\.\\d{1,9})?) ?([a-z]+) ?");
    private static final Pattern SIZE = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?) ?(?:([kmgt])i?)?(?:b|bytes?)?");

    private Quantities() {}

    /** One or more terms, such as {@code 7 days} or {@code 1h30m}. A number without a unit is ambiguous, unless it is 0. */
    static Optional<Duration> duration(String text) {
        if (text.equals("0")) {
            return Optional.of(Duration.ZERO);
        }
        Duration sum = Duration.ZERO;
        Matcher term = TERM.matcher(plain(text));
        try {
            while (term.find()) {
                Config value =
                        value(term.group(1) + term.group(2).replaceFirst("^(s)ecs?$|^(m)ins?$|^(h)rs?$", "$1$2$3"));
                // HOCON counts in nanoseconds, and stops silently at the 292 years that those hold.
                sum = sum.plus(
                        term.group().matches("\\d+ ?[dw].*")
                                ? Duration.ofDays(value.getPeriod(KEY).get(ChronoUnit.DAYS))
                                : value.getDuration(KEY));
                if (term.end() == term.regionEnd()) {
                    return Optional.of(sum).filter(total -> total.compareTo(LONGEST) <= 0);
                }
            }
            return Optional.empty();
        } catch (ConfigException | ArithmeticException e) {
            return Optional.empty();
        }
    }

    /** {@code 10G}, {@code 10GB} and {@code 10GiB} are all in powers of 1024, as HOCON's single letters are. */
    static Optional<Long> bytes(String text) {
        Matcher size = SIZE.matcher(plain(text));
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

    private static String plain(String text) {
        return text.toLowerCase(Locale.ROOT).replaceAll("\\h+", " ");
    }

    private static Config value(String text) {
        return ConfigValueFactory.fromAnyRef(text).atKey(KEY);
    }
}
