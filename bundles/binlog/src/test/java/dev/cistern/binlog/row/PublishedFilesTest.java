package dev.cistern.binlog.row;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.RecordWriter;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableSchema;
import dev.cistern.binlog.event.Event;
import dev.cistern.binlog.event.EventParser;
import dev.cistern.binlog.event.EventType;
import dev.cistern.binlog.table.TableLayout;
import dev.cistern.binlog.table.TableMap;
import dev.cistern.binlog.table.WireColumn;
import dev.cistern.binlog.text.MySqlCharset;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Binlogs of many server versions that other projects publish. They lie beside the checkout, if they are there at all. */
class PublishedFilesTest {
    private static final Path FOLDER = Path.of("../../../shared/data/binlogs");

    private final Map<Long, RowDecoder> decoders = new HashMap<>();
    private final Map<Op, Integer> rows = new EnumMap<>(Op.class);

    @BeforeEach
    void filesArePresent() {
        assumeTrue(Files.isDirectory(FOLDER), "The published binlogs are not beside this checkout");
    }

    @Test
    void eventsAndRowsAreAsMysqlbinlogCountsThem() throws IOException {
        List<String> lines = Files.readAllLines(FOLDER.resolve("expected.tsv"));
        assertThat(lines).hasSizeGreaterThan(20);
        for (String line : lines.subList(1, lines.size())) {
            String[] expected = line.split("\t");
            assertThat(read(Files.readAllBytes(FOLDER.resolve(expected[0]))))
                    .as(expected[0])
                    .isEqualTo(Integer.parseInt(expected[2]));
            if (!expected[0].contains("compressed")) {
                assertThat(Stream.of(Op.INSERT, Op.UPDATE, Op.DELETE)
                                .map(op -> String.valueOf(rows.getOrDefault(op, 0))))
                        .as(expected[0])
                        .containsExactly(expected[4], expected[5], expected[6]);
            }
        }
    }

    @Test
    void noFlippedBitPassesTheChecksums() throws IOException {
        byte[] file = Files.readAllBytes(FOLDER.resolve("mysql82-row-mixed-dml.binlog"));
        int afterDescription = 4 + (int) EventParser.sizeAt(file, 4);
        for (int at = afterDescription; at < file.length; at++) {
            byte[] damaged = file.clone();
            damaged[at] ^= (byte) (1 << at % 8);
            assertThatThrownBy(() -> read(damaged)).isInstanceOf(CisternException.class);
        }
    }

    private int read(byte[] file) {
        rows.clear();
        EventParser parser = new EventParser(false);
        int events = 0;
        int at = 4;
        while (at < file.length) {
            int size = (int) Math.min(EventParser.sizeAt(file, at), file.length - at);
            visit(parser.parse(file, at, size));
            at += size;
            events++;
        }
        return events;
    }

    private void visit(Event event) {
        if (event.type() == EventType.TABLE_MAP) {
            long number = TableMap.tableNumber(event.body());
            decoders.put(number, decoderOf(TableMap.read(TableMap.tableName(event.body()), event.body())));
        } else if (event.type().name().matches("(WRITE|UPDATE|DELETE)_ROWS.*")) {
            decoders.get(TableMap.tableNumber(event.body()))
                    .decode(
                            event,
                            0,
                            new RecordWriter(),
                            record -> rows.merge(Op.of(record.array()[0]), 1, Integer::sum));
        }
    }

    /** The files name no columns, so each gets a made-up name and labels. */
    private static RowDecoder decoderOf(TableMap map) {
        List<Column> columns = new ArrayList<>();
        for (WireColumn wire : map.columns()) {
            LogicalType type = wire.type().logicalType(false, MySqlCharset.BINARY);
            columns.add(new Column(
                    "c" + columns.size(), type, null, "", -1, -1, true, null, Collections.nCopies(64, "label")));
        }
        TableDefinition table = new TableDefinition(map.table(), columns, List.of());
        TableLayout layout = new TableLayout(table, Collections.nCopies(columns.size(), MySqlCharset.BINARY));
        return new RowDecoder(map, layout, new TableSchema(1, table), RowDecoder.Labels.DECLARED);
    }
}
