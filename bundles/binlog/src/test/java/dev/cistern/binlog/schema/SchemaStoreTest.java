package dev.cistern.binlog.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.model.TableId;
import dev.cistern.common.state.InMemoryReaderState;
import dev.cistern.mysql.sql.SqlScript;
import dev.cistern.mysql.sql.StatementParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class SchemaStoreTest {
    /** Version 1 of the history's keys and values, in hex, after the statements of {@code binlogs/sample.sql}. */
    private static final Path VERSION_ONE = Path.of("src/test/resources/history-1.txt");

    @Test
    void aHistoryOfFormatVersionOneReadsAsItWasWritten() throws IOException {
        SchemaHistory fresh = new SchemaHistory(new InMemoryReaderState(), false);
        SqlScript.forEach(
                Files.readString(Path.of("src/test/resources/binlogs/sample.sql")),
                query -> fresh.apply(query, StatementParser.effectOf(query), false));

        InMemoryReaderState stored = new InMemoryReaderState();
        for (String line : Files.readAllLines(VERSION_ONE)) {
            String[] pair = line.split(" ");
            stored.put(
                    new String(HexFormat.of().parseHex(pair[0]), UTF_8),
                    HexFormat.of().parseHex(pair[1]));
        }
        SchemaHistory opened = new SchemaHistory(stored, false);
        TableId table = TableId.of("sample", "t");
        assertThat(opened.stateOf(table)).isInstanceOf(TableState.Known.class).isEqualTo(fresh.stateOf(table));
        assertThat(opened.stateOf(TableId.of("sample", "other"))).isEqualTo(TableState.NoTable.ABSENT);
    }
}
