package dev.cistern.reader.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.CisternException;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.api.reader.Source;
import dev.cistern.api.settings.Settings;
import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.schema.SchemaHistory;
import dev.cistern.common.state.InMemoryReaderState;
import dev.cistern.reader.mysql.connection.FolderSource;
import dev.cistern.reader.mysql.position.MySqlPosition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Resolves positions in a binlog that MySQL 8.4 wrote. Its transaction 81 runs from offset 791 to 1234, and the next
 * ends at 1746. The last transaction ends at 2989, and the file at 3033.
 */
class MySqlStartResolverTest {
    private static final Path SAMPLE = Path.of("../binlog/src/test/resources/binlogs/mysql-8.4.binlog");
    private static final String FILE = "binlog.000001";

    private final ReaderState state = new InMemoryReaderState();
    private MySqlStartResolver resolver;

    @BeforeEach
    void openFolder(@TempDir Path folder) throws IOException {
        Files.copy(SAMPLE, folder.resolve(FILE));
        Source source = new Source(
                "binlog", "", -1, folder.toString().substring(1), Map.of(), "", "", "", new Settings(Map.of()));
        resolver = new MySqlStartResolver(new FolderSource(source, null), state, new SchemaHistory(state, false));
    }

    @ParameterizedTest
    @CsvSource({"'', 4", "NOW, 2989", "binlog.000001:791, 791", "binlog.000001:3033, 2989", "2999-01-01T00:00:00Z, 2989"
    })
    void aStartSettingResolvesToAnOffset(String start, long offset) {
        assertThat(resolver.forNewStore(start).coordinates()).isEqualTo(new BinlogOffset(FILE, offset));
    }

    @Test
    void aGtidSetResolvesToTheEndOfItsLastTransaction() {
        MySqlPosition position = at(1234);
        assertThat(position.text()).endsWith(":1-81");
        assertThat(resolver.forNewStore(position.text())).isEqualTo(position);
    }

    @Test
    void anOffsetInsideATransactionIsRefusedWithTheNearestBoundaries() {
        assertThatThrownBy(() -> at(955)).hasMessageContaining("binlog.000001:791 and binlog.000001:1234");
    }

    @ParameterizedTest
    @CsvSource({"yesterday", "2026-03-01T10:00:00", "binlog.000001:x"})
    void aMalformedStartIsInvalid(String start) {
        assertFails(CisternException.Kind.INVALID, () -> StartSetting.parse(start));
    }

    @Test
    void nextSkipsOneTransactionAndKeepsTheReaderState() {
        state.put("kept", new byte[1]);
        assertThat(resolver.reposition(at(791), "next")).isEqualTo(at(1234));
        assertThat(state.keys()).contains("kept");
    }

    @Test
    void repositioningFurtherAheadClearsTheReaderState() {
        state.put("outdated", new byte[1]);
        assertThat(resolver.reposition(at(791), FILE + ":1746")).isEqualTo(at(1746));
        assertThat(state.keys()).isEmpty();
    }

    @Test
    void anIntactPositionCannotMoveBackOrWithoutATarget() {
        assertFails(CisternException.Kind.CONFLICT, () -> resolver.reposition(at(1234), FILE + ":791"));
        assertFails(CisternException.Kind.CONFLICT, () -> resolver.reposition(at(1234), ""));
    }

    @Test
    void aPositionWhoseFileIsGoneMovesToTheOldestTransaction() {
        MySqlPosition lost =
                new MySqlPosition(MySqlPosition.FOLDER_IDENTITY, new BinlogOffset("binlog.000000", 900), 1, null);
        assertThat(resolver.reposition(lost, "")).isEqualTo(resolver.forNewStore("2001-01-01T00:00:00Z"));
    }

    private MySqlPosition at(long offset) {
        return resolver.forNewStore(FILE + ":" + offset);
    }

    private static void assertFails(CisternException.Kind kind, Runnable action) {
        assertThatThrownBy(action::run)
                .isInstanceOfSatisfying(
                        CisternException.class, e -> assertThat(e.kind()).isEqualTo(kind));
    }
}
