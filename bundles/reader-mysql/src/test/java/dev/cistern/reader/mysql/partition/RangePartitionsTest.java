package dev.cistern.reader.mysql.partition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.Temporal;
import dev.cistern.mysql.sql.LoggedStatement;
import dev.cistern.mysql.sql.PartitionClause;
import dev.cistern.mysql.sql.SqlMode;
import dev.cistern.reader.mysql.partition.RangePartitions.Partition;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RangePartitionsTest {
    private static final RangePartitions TABLE = new RangePartitions(
            "`n`", List.of(new Partition("a", "10"), new Partition("b", "20"), new Partition("c", "MAXVALUE")));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ADD PARTITION (PARTITION d VALUES LESS THAN (5)) | a, C | ..10 20..
            ALGORITHM = INPLACE, DROP PARTITION `b`          | c    | 10..
            TRUNCATE PARTITION b                             | c    | 20..
            REORGANIZE PARTITION b INTO (PARTITION b)        | a    | ..10
            REORGANIZE PARTITION b INTO (PARTITION b)        | a, c | ''
            """)
    void aRemovalHasTheBoundsThatEarlierClausesLeft(String earlier, String names, String ranges) {
        RangePartitions before = RangePartitions.decode(
                        TABLE.after(clause(earlier).orElseThrow()).encode())
                .orElseThrow();
        RangePartitions.Removal removal = new RangePartitions.Removal(before, List.of(names.split(", ")));

        assertThat(removal.rangesIn(List.of(column(LogicalType.INTEGER, false))).stream()
                        .map(range -> bound(range.bounds(), 0) + ".." + bound(range.bounds(), 1))
                        .collect(Collectors.joining(" ")))
                .isEqualTo(ranges);
        assertThat(removal.rangesIn(List.of(column(LogicalType.INTEGER, true)))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"TRUNCATE PARTITION ALL", "REORGANIZE PARTITION", "REMOVE PARTITIONING", "DROP `partition`"})
    void otherClausesAreNotFollowed(String clause) {
        assertThat(clause(clause)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            to_days(`n`)               | DATETIME | 739983                | 2026-01-02T00:00
            TO_DAYS(n)                 | DATE     | 0                     | 0001-01-01T00:00
            to_seconds(`n`)            | DATETIME | 63934531201           | 2026-01-02T00:00:01
            to_seconds(`n`)            | DATE     | 63934531201           |
            year(`n`)                  | DATE     | 2026                  | 2026-01-01T00:00
            floor(unix_timestamp(`n`)) | INSTANT  | 1767312000            | 2026-01-02T00:00
            `n`                        | DATETIME | '2026-01-02 10:00:00' | 2026-01-02T10:00
            `n`                        | DATE     | '20260102'            |
            `n`                        | TEXT     | '2026-01-02'          |
            month(`n`)                 | DATE     | 2                     |
            `n`,`m`                    | DATE     | '2026-01-02',1        |
            """)
    void aBoundBecomesAValueOfItsColumn(String expression, LogicalType type, String bound, String time) {
        assertThat(PartitionKey.of(expression, List.of(column(type, false)))
                        .flatMap(key -> key.range(Optional.empty(), bound))
                        .map(range -> range.bounds()
                                .temporal(1, new Temporal())
                                .toLocalDateTime()
                                .toString()))
                .isEqualTo(Optional.ofNullable(time));
    }

    private static Optional<PartitionClause> clause(String text) {
        return PartitionClause.of(LoggedStatement.of("db", SqlMode.PLAIN, "ALTER TABLE db.t " + text));
    }

    private static Column column(LogicalType type, boolean nullable) {
        return new Column("n", type, null, "", -1, -1, nullable, null, List.of());
    }

    private static String bound(Row bounds, int index) {
        return bounds.isAbsent(index) ? "" : String.valueOf(bounds.integer(index));
    }
}
