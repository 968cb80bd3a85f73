package dev.cistern.reader.mysql.partition;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.RemovedRange;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.Temporal;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A partitioning expression that grows with one column, so that a partition is a range of that column's values.
 *
 * @param function the function of the column, in lower case; empty for the column itself
 */
record PartitionKey(String function, int column, LogicalType type) {
    private static final Pattern EXPRESSION = Pattern.compile(
            "(?i)\\s*(?:(?:floor\\((?=unix))?(to_days|to_seconds|year|unix_timestamp)\\(\\s*)?(?:`([^`]+)`|(\\w+))[\\s)]*");

    /** TO_DAYS and TO_SECONDS count from the year 0. */
    private static final LocalDateTime YEAR_ZERO = LocalDateTime.of(0, 1, 1, 0, 0);

    /** Empty for any other expression, for a hidden column, and for a nullable one, since NULL is in no range. */
    static Optional<PartitionKey> of(String expression, List<Column> columns) {
        Matcher parts = EXPRESSION.matcher(expression);
        if (!parts.matches()) {
            return Optional.empty();
        }
        String function = requireNonNullElse(parts.group(1), "").toLowerCase(Locale.ROOT);
        String name = requireNonNullElse(parts.group(2), parts.group(3));
        return IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).name().equalsIgnoreCase(name)
                        && !columns.get(i).nullable())
                .mapToObj(i -> new PartitionKey(function, i, columns.get(i).type()))
                .findFirst();
    }

    /** Converts bounds as the catalogue prints them. Empty if one of them is not exactly a value of the column. */
    Optional<RemovedRange> range(Optional<String> lowerBound, String upperBound) {
        ByteWriter out = new ByteWriter();
        CellWriter cells = new CellWriter(out);
        try {
            lowerBound.ifPresentOrElse(bound -> write(bound, cells), cells::absent);
            write(upperBound, cells);
        } catch (IllegalArgumentException | DateTimeException | ArithmeticException notAValue) {
            return Optional.empty();
        }
        return Optional.of(new RemovedRange(column, Row.of(out.toByteArray())));
    }

    private void write(String bound, CellWriter cells) {
        if (bound.equals("MAXVALUE")) {
            cells.absent();
        } else if (function.isEmpty() && type == LogicalType.INTEGER) {
            cells.integer(Long.parseLong(bound));
        } else if (function.isEmpty() && type == LogicalType.UNSIGNED) {
            cells.integer(Long.parseUnsignedLong(bound));
        } else {
            // A bound of 0 is a common way to set invalid dates apart. No date of the calendar is below the year 1.
            LocalDateTime given = timeOf(bound);
            LocalDateTime time = given.getYear() < 1 ? YEAR_ZERO.plusYears(1) : given;
            boolean fits = switch (type) {
                case DATE -> time.toLocalTime().equals(LocalTime.MIDNIGHT);
                case DATETIME -> time.getNano() == 0;
                case INSTANT -> function.equals("unix_timestamp");
                default -> false;
            };
            if (!fits) {
                throw new IllegalArgumentException(bound + " is no value of the type " + type);
            }
            cells.temporal(new Temporal()
                    .date(time.getYear(), time.getMonthValue(), time.getDayOfMonth())
                    .time(time.getHour(), time.getMinute(), time.getSecond()));
        }
    }

    private LocalDateTime timeOf(String bound) {
        return switch (function) {
            case "to_days" -> YEAR_ZERO.plusDays(Long.parseLong(bound));
            case "to_seconds" -> YEAR_ZERO.plusSeconds(Long.parseLong(bound));
            case "year" -> YEAR_ZERO.plusYears(Long.parseLong(bound));
            case "unix_timestamp" -> LocalDateTime.ofEpochSecond(Long.parseLong(bound), 0, ZoneOffset.UTC);
            default -> {
                String literal = bound.replace("'", "");
                yield LocalDateTime.parse(literal.contains(" ") ? literal.replace(' ', 'T') : literal + "T00:00");
            }
        };
    }
}
