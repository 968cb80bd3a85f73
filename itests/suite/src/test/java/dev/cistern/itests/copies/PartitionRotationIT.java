package dev.cistern.itests.copies;

import static dev.cistern.itests.copies.TestServer.MYSQL;
import static dev.cistern.itests.copies.TestServer.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rotates the range partitions of a table, as a daily job does. */
@Tag("slow")
class PartitionRotationIT {
    @ParameterizedTest
    @CsvSource({
        "POSTGRES, all, timestamptz, 2026-01-0%d 00:00:00+02",
        "MYSQL, none, timestamptz, 2026-01-0%d 00:00:00+02",
        "POSTGRES, none, bigint, -1%d"
    })
    void aRotationReadsNoTable(TestServer to, String keep, String type, String format) {
        String[] day = IntStream.range(0, 7)
                .mapToObj(i -> "'" + format.formatted(format.startsWith("-") ? 9 - i : i + 1) + "'")
                .toArray(String[]::new);
        try (CopyPipeline pipeline = new CopyPipeline(POSTGRES, to)) {
            pipeline.store.send("PATCH", "", Map.of("keep", keep)).ok();
            pipeline.inSource(
                    "CREATE TABLE events (id int, at " + type + ", PRIMARY KEY (id, at)) PARTITION BY RANGE (at)",
                    "CREATE TABLE others PARTITION OF events DEFAULT",
                    partition("d0", "MINVALUE", day[1]),
                    partition("d1", day[1], day[2]),
                    partition("d2", day[2], day[3]),
                    partition("d3", day[3], day[4]),
                    "INSERT INTO events VALUES (0, %s), (1, %s), (2, %s), (3, %s), (6, %s)"
                            .formatted(day[0], day[1], day[2], day[3], day[6]));
            pipeline.start().awaitRepairedCopy();
            // A store polls the catalogue when it starts, and so learns the bounds of the new partitions.
            pipeline.store.stop();
            pipeline.store.start();
            pipeline.awaitRepairedCopy();
            long offset = pipeline.store.nextOffset();

            pipeline.inSource(
                    partition("d4", day[4], day[5]),
                    "INSERT INTO events VALUES (4, " + day[4] + ")",
                    "DROP TABLE d0",
                    "TRUNCATE d1",
                    "ALTER TABLE events DETACH PARTITION d3; DROP TABLE d3");
            pipeline.awaitRepairedCopy();
            assertThat(pipeline.targetRows("events")).hasSize(3);
            assertNoRepairSince(offset, pipeline);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "POSTGRES, none, 2026-01-01",
        "MYSQL, none, 2026-01-01",
        "MYSQL, none, 2026-03-00",
        "MYSQL, all, 2026-03-00"
    })
    void aRotationOnMySqlReadsTheTableOnlyForAnInvalidDate(TestServer to, String keep, String dateInFirstPartition) {
        try (CopyPipeline pipeline = new CopyPipeline(MYSQL, to)) {
            pipeline.store.send("PATCH", "", Map.of("keep", keep)).ok();
            pipeline.inSource(
                    "CREATE TABLE events (id int, at date, PRIMARY KEY (id, at)) PARTITION BY RANGE (TO_DAYS(at))"
                            + " (PARTITION d1 VALUES LESS THAN (TO_DAYS('2026-01-02')), PARTITION d2 VALUES LESS THAN (TO_DAYS('2026-01-03')))",
                    "INSERT INTO events VALUES (1, '" + dateInFirstPartition + "'), (2, '2026-01-02')");
            pipeline.start().awaitRepairedCopy();
            long offset = pipeline.store.nextOffset();

            pipeline.inSource(
                    "ALTER TABLE events ADD PARTITION (PARTITION d3 VALUES LESS THAN (TO_DAYS('2026-01-04')))",
                    "ALTER TABLE events DROP PARTITION d1",
                    "INSERT INTO events VALUES (3, '2026-01-01')");
            pipeline.awaitRepairedCopy();

            assertThat(pipeline.targetRows("events")).hasSize(2);
            if (!dateInFirstPartition.endsWith("00")) {
                assertNoRepairSince(offset, pipeline);
            }
        }
    }

    private static void assertNoRepairSince(long offset, CopyPipeline pipeline) {
        assertThat(pipeline.store.get("/records?from=" + offset).lines())
                .filteredOn(record -> record.path("table").asText().equals("events"))
                .as("a repair would add reads, or deletes in a transaction of their own")
                .noneMatch(record -> record.get("op").asText().equals("read")
                        || record.get("tx").asText().startsWith("repair:"));
    }

    private static String partition(String name, String from, String to) {
        return "CREATE TABLE " + name + " PARTITION OF events FOR VALUES FROM (" + from + ") TO (" + to + ")";
    }
}
