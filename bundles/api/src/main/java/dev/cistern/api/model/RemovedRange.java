package dev.cistern.api.model;

import dev.cistern.api.bytes.ByteReader;
import dev.cistern.api.bytes.ByteWriter;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;

/**
 * A range of one column's values whose rows DDL has removed, such as those of a dropped partition. The column holds
 * integers, dates or timestamps.
 *
 * @param column an index into the columns of the {@code ddl} record's schema
 * @param bounds two cells: the lowest value in the range, and the first one above it. An absent cell is no bound.
 */
public record RemovedRange(int column, Row bounds) {
    private static final Comparator<Temporal> CHRONOLOGICAL = Comparator.<Temporal>comparingInt(
                    time -> time.isInfinite() ? (time.isNegative() ? -1 : 1) : 0)
            .thenComparing(time -> time.isInfinite() ? LocalDateTime.MIN : time.toLocalDateTime());

    /** Returns the ranges of a {@code ddl} record; none unless they are all that it did to the rows. */
    public static List<RemovedRange> allOf(Fields ddl) {
        ByteReader in = new ByteReader(
                Base64.getDecoder().decode(ddl.text(Field.REMOVED_RANGES).orElse("")));
        List<RemovedRange> ranges = new ArrayList<>();
        while (in.hasRemaining()) {
            ranges.add(new RemovedRange(in.varInt(), new Row().read(in, 2)));
        }
        return ranges;
    }

    /** Returns the value of {@link Field#REMOVED_RANGES}. */
    public static String encode(List<RemovedRange> ranges) {
        ByteWriter out = new ByteWriter();
        ranges.forEach(range -> new CellWriter(out.putVarLong(range.column)).copy(range.bounds));
        return Base64.getEncoder().encodeToString(out.toByteArray());
    }

    /**
     * Returns whether the bounds tell if a row was removed. They do not for a date that is not in the calendar, which
     * MySQL can store in a partition of other dates. Whoever holds such a row must have the table read again.
     */
    public boolean decides(TableDefinition table, Row row) {
        if (row.isNull(column) || hasIntegers(table)) {
            return true;
        }
        Temporal time = row.temporal(column, new Temporal());
        return time.isInfinite()
                || (time.year() != 0
                        && time.month() != 0
                        && YearMonth.of(time.year() < 0 ? time.year() + 1 : time.year(), time.month())
                                .isValidDay(time.day()));
    }

    /** Returns whether a row lies in the range. The row's cell must be known, and {@link #decides} must be true. */
    public boolean contains(TableDefinition table, Row row) {
        LogicalType type = table.columns().get(column).type();
        return !row.isNull(column)
                && (bounds.isAbsent(0) || compare(type, row, 0) >= 0)
                && (bounds.isAbsent(1) || compare(type, row, 1) < 0);
    }

    /** Returns whether the range's column holds integers, and not dates or timestamps. */
    public boolean hasIntegers(TableDefinition table) {
        LogicalType type = table.columns().get(column).type();
        return type == LogicalType.INTEGER || type == LogicalType.UNSIGNED;
    }

    private int compare(LogicalType type, Row row, int bound) {
        return switch (type) {
            case INTEGER -> Long.compare(row.integer(column), bounds.integer(bound));
            case UNSIGNED -> Long.compareUnsigned(row.integer(column), bounds.integer(bound));
            default ->
                CHRONOLOGICAL.compare(row.temporal(column, new Temporal()), bounds.temporal(bound, new Temporal()));
        };
    }
}
