package dev.cistern.itests.copies;

import static dev.cistern.itests.copies.TestServer.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests the ways in which a sink writes many changes at once: with COPY, with pipelined statements, and in the background. */
class CopyBacklogIT {
    @Test
    void textThatMeansSomethingToCopyArrivesAsItIs() {
        try (CopyPipeline pipeline = new CopyPipeline(POSTGRES, POSTGRES).start()) {
            pipeline.inSource("CREATE TABLE t (body text, id int PRIMARY KEY, bytes bytea)", """
    INSERT INTO t SELECT body, n, convert_to(body, 'UTF8')
    FROM unnest(ARRAY['\\N', '\\.', '', NULL, E'a\\tb', E'a\\nb', E'a\\r\\n\\\\.\\n', '\\', '\\x41', 'é''"']) WITH ORDINALITY AS v(body, n)""");
            pipeline.assertCopyEqualsSource();
            assertThat(pipeline.targetRows("t")).hasSize(10);
        }
    }

    @ParameterizedTest
    @EnumSource(TestServer.class)
    void aRowThatIsRefusedInTheBackgroundStopsTheSinkJustBeforeItsTransaction(TestServer to) {
        try (CopyPipeline pipeline = new CopyPipeline(POSTGRES, to).start()) {
            pipeline.inSource("CREATE TABLE t (id int PRIMARY KEY, body text)", "INSERT INTO t VALUES (0, '')");
            pipeline.awaitDelivery();
            pipeline.sink.send("POST", "/stop", null).ok();
            pipeline.inTarget("ALTER TABLE t ADD CONSTRAINT unwanted CHECK (id <> 2500)");
            pipeline.inSource(IntStream.range(0, 20)
                    .mapToObj(part -> "INSERT INTO t SELECT %d + n, repeat('x', 700) FROM generate_series(1, 1000) n"
                            .formatted(1000 * part))
                    .toArray(String[]::new));
            pipeline.inSource("UPDATE t SET body = 'changed' WHERE id % 7 = 0", "DELETE FROM t WHERE id % 11 = 0");
            pipeline.store.awaitMarker(POSTGRES.database(), pipeline.name);

            pipeline.restart();
            assertThat(pipeline.sink.awaitState("FAILED")).contains("id=2500", "unwanted");
            assertThat(pipeline.targetRows("t")).hasSize(2001);

            pipeline.inTarget("ALTER TABLE t DROP CONSTRAINT unwanted");
            pipeline.restart();
            pipeline.assertCopyEqualsSource();
        }
    }
}
