package dev.cistern.runtime.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.admin.ComparisonStatus;
import dev.cistern.api.sink.CopyComparer.Matching;
import dev.cistern.api.sink.Differences;
import dev.cistern.runtime.commit.RowKey;
import dev.cistern.runtime.snapshot.ScanPosition;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ComparisonProgressTest {
    private static final ScanPosition POSITION =
            new ScanPosition(new UUID(1, 2), "AQ==", RowKey.of(new byte[] {3, 7}), false);

    @Test
    void itContinuesFromItsStoredForm() {
        ComparisonProgress progress = inSecondTable(false);

        ComparisonProgress restored = ComparisonProgress.decode(progress.encode());

        assertThat(restored.status(null)).isEqualTo(progress.status(null));
        assertThat(restored.positionIn("db.b")).contains(POSITION);
        assertThat(restored.isDone("db.a")).isTrue();
        assertThat(restored.isDone("db.b")).isFalse();
    }

    @Test
    void matchingByKeyLastsUntilTheTableEnds() {
        ComparisonProgress progress = inSecondTable(false);
        progress.restartTableByKey();
        progress.restartTable("db.b");

        ComparisonProgress restored = ComparisonProgress.decode(progress.encode());
        assertThat(restored.matching()).isEqualTo(Matching.BY_KEY);
        restored.endTable("db.b");
        assertThat(restored.matching()).isEqualTo(Matching.BY_RANGE);
    }

    @Test
    void aTableThatStartsAgainIsNotCountedTwice() {
        ComparisonProgress progress = inSecondTable(false);

        progress.restartTable("db.b");

        ComparisonStatus status = progress.status(null);
        assertThat(List.of(status.rows(), status.missing())).containsExactly(1000L, 150L);
        assertThat(status.examples())
                .hasSize(100)
                .allMatch(example -> example.table().equals("db.a"));
    }

    @Test
    void repairedRowsStayCountedAndEachTableGetsAnExample() {
        ComparisonProgress progress = inSecondTable(true);

        progress.restartTable("db.b");

        ComparisonStatus status = progress.status(null);
        assertThat(List.of(status.missing(), status.repaired())).containsExactly(153L, 153L);
        assertThat(status.examples()).hasSize(101);
    }

    private static ComparisonProgress inSecondTable(boolean repair) {
        ComparisonProgress progress = new ComparisonProgress("db.*", repair, Instant.EPOCH);
        progress.restartTable("db.a");
        progress.advance(POSITION, 1000, missing(150), repair);
        progress.endTable("db.a");
        progress.restartTable("db.b");
        progress.advance(POSITION, 10, missing(3), repair);
        return progress;
    }

    private static Differences missing(int rows) {
        Differences found = new Differences();
        for (int id = 0; id < rows; id++) {
            found.add(new Differences.Difference(Differences.Kind.MISSING, Map.of("id", "" + id), List.of(), null));
        }
        return found;
    }
}
