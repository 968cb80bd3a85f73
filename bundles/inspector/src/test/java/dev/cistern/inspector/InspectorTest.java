package dev.cistern.inspector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.inspector.output.Output;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InspectorTest {
    private static final Path SAMPLE = Path.of("../binlog/src/test/resources/binlogs/mysql-8.4.binlog");

    /** Binlogs of many server versions that other projects publish. */
    private static final Path PUBLISHED = Path.of("../../../shared/data/binlogs");

    private final ByteArrayOutputStream results = new ByteArrayOutputStream();
    private final ByteArrayOutputStream notes = new ByteArrayOutputStream();

    @TempDir
    private Path folder;

    @Test
    void publishedFilesGiveWhatMysqlbinlogCounts() throws IOException {
        assumeTrue(Files.isDirectory(PUBLISHED), "The published binlogs are not beside this checkout");
        List<String> lines = Files.readAllLines(PUBLISHED.resolve("expected.tsv"));
        assertThat(lines).hasSizeGreaterThan(20);
        for (String line : lines.subList(1, lines.size())) {
            List<String> expected = List.of(line.split("\t"));
            Path file = PUBLISHED.resolve(expected.get(0));
            JsonNode summary = json("summary", file).get(0);
            assertThat(Stream.of("serverVersion", "events", "endOffset", "inserts", "updates", "deletes")
                            .map(field -> summary.get(field).asText()))
                    .as(expected.get(0))
                    .containsExactlyElementsOf(expected.subList(1, 7));
            assertThat(json("events", "-v", file))
                    .as(expected.get(0))
                    .hasSize(summary.get("events").asInt());
        }
    }

    @Test
    void eventsAreContiguousAndIndentedByNesting() {
        long position = 4;
        for (JsonNode event : json("events", SAMPLE)) {
            assertThat(event.get("pos").asLong()).isEqualTo(position);
            position += event.get("size").asLong();
            assertThat(event.get("nextPos").asLong()).isEqualTo(position);
        }
        assertThat(position).isEqualTo(SAMPLE.toFile().length());
        assertThat(run("events", "--start-position=0x317", "--stop-position=1234", SAMPLE)
                        .lines()
                        .skip(2)
                        .map(line -> line.substring(87).replaceFirst("(?<=\\S)  .*", "")))
                .containsExactly("Gtid", "  Query", "    Table map", "      Insert", "  Xid");
    }

    @Test
    void aRangeThatCutsATransactionIsReported() {
        assertThat(json("transactions", "--start-position=791", "--stop-position=1203", SAMPLE))
                .singleElement()
                .asString()
                .contains("\"start\":791", "\"end\":1203", "\"committed\":false");
        assertThat(json("transactions", "--start-position=955", SAMPLE)
                        .get(0)
                        .get("start")
                        .asInt())
                .isEqualTo(1234);
        assertThat(notes.toString(UTF_8)).contains("inside a transaction", "791 and 1234");
        assertRefused("791 and 1234", "sql", "--start-position=1203", "--stop-position=1746", SAMPLE);
        assertRefused(
                "inside an event, which runs from 955 to 1038. Its transaction starts at 791",
                "events",
                "--start-position=1000",
                SAMPLE);
        assertRefused("which ends at 3033", "events", "--start-position=9000", SAMPLE);
        assertRefused("rows lie before the range", "sql", "--start-position=2383", SAMPLE);
        assertThat(json("events", "--start-position=3033", SAMPLE)).isEmpty();
    }

    @Test
    void timesAndTablePatternsSelectTransactions() {
        Instant written =
                Instant.parse(json("events", SAMPLE).get(0).get("time").asText());
        assertThat(json(
                        "transactions",
                        "--start-datetime=" + written,
                        "--stop-datetime=" + written.plusSeconds(9),
                        SAMPLE))
                .hasSize(8);
        assertThat(json("transactions", "--start-datetime=" + written.plusSeconds(9), SAMPLE))
                .isEmpty();
        assertThat(json("transactions", "--stop-datetime", "2001-01-01 9:00", SAMPLE))
                .isEmpty();
        assertThat(json("transactions", "--include=SAMPLE.*", SAMPLE)).hasSize(7);
        assertThat(json("events", "--exclude=sample.t", SAMPLE)).isEmpty();
        assertRefused("--start-datetime cannot be", "events", "--start-datetime=2026-02-30", SAMPLE);
    }

    @Test
    void aFolderIsReadInOrderAndMissingFilesAreReported() throws IOException {
        byte[] sample = Files.readAllBytes(SAMPLE);
        Files.write(folder.resolve("binlog.000001"), sample);
        Files.writeString(folder.resolve("binlog.index"), "./binlog.000001\n");
        try (OutputStream packed = new GZIPOutputStream(Files.newOutputStream(folder.resolve("binlog.000003.gz")))) {
            packed.write(sample);
        }
        assertThat(json("summary", folder).get(0).get("inserts").asInt()).isEqualTo(4);
        assertThat(notes.toString(UTF_8)).contains("Files are missing");
        assertRefused("Files are missing", "sql", "--start-position=2553", folder);
        assertRefused("binlog.index is not a binlog", "events", folder.resolve("binlog.index"));
        assertRefused(
                "secret is encrypted",
                "events",
                Files.write(folder.resolve("secret"), HexFormat.of().parseHex("fd62696e0100")));
    }

    @Test
    void aFileThatEndsInsideAnEventFailsUnlessItIsStillBeingWritten() throws IOException {
        byte[] cut = Arrays.copyOf(Files.readAllBytes(SAMPLE), 1500);
        assertRefused(
                "At cut:1482: The file ends inside this event",
                "transactions",
                Files.write(folder.resolve("cut"), cut));
        int flagsOfFirstEvent = 21;
        cut[flagsOfFirstEvent] |= 1;
        assertThat(json("transactions", Files.write(folder.resolve("open"), cut)))
                .extracting(one -> one.get("committed").asBoolean())
                .containsExactly(true, true, true, false);
        assertThat(notes.toString(UTF_8)).contains("still being written");
    }

    private void assertRefused(String cause, Object... arguments) {
        assertThatThrownBy(() -> run(arguments))
                .isInstanceOf(CisternException.class)
                .hasMessageContaining(cause);
    }

    private List<JsonNode> json(Object... arguments) {
        String printed =
                run(Stream.concat(Stream.of(arguments), Stream.of("--json")).toArray());
        try {
            return new ObjectMapper()
                    .readerFor(JsonNode.class)
                    .<JsonNode>readValues(printed)
                    .readAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String run(Object... arguments) {
        results.reset();
        notes.reset();
        Output output = new Output(results, new PrintStream(notes, true, UTF_8), false, false);
        new Inspector(
                        output,
                        () -> ServiceLoader.load(FilterEngine.class).findFirst().orElseThrow(),
                        Path.of(""))
                .run(Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
        return results.toString(UTF_8);
    }
}
