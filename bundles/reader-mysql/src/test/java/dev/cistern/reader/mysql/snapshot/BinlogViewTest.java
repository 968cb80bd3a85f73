package dev.cistern.reader.mysql.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.binlog.event.BinlogOffset;
import dev.cistern.binlog.gtid.GtidPosition;
import dev.cistern.reader.mysql.position.MySqlPosition;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BinlogViewTest {
    private static final String SERVER = "89dfa8a4-0000-0000-0000-000000000001";

    /** The binlog's transactions end at the offsets 200, 300, 400 and 500. */
    @ParameterizedTest
    @CsvSource({"400, 0, 400", "400, 1, 300", "450, 2, 200", "900, 1, 400", "400, 9, 0"})
    void withoutGtidsTransactionsThatMayStillBeCommittingAreNotVisible(long end, long committing, long lastShown) {
        BinlogProgress progress = new BinlogProgress(at(100, null));
        LongStream.of(200, 300, 400, 500).forEach(offset -> progress.transactionEnded(at(offset, null)));
        BinlogView view = new BinlogView(progress, coordinates(end), committing, null);

        LongStream.of(200, 300, 400, 500)
                .forEach(offset -> assertThat(view.shows(at(offset, null))).isEqualTo(offset <= lastShown));
    }

    @Test
    void withGtidsAHoleInTheExecutedSetHidesLaterTransactions() {
        BinlogView view = new BinlogView(
                new BinlogProgress(at(100, null)), coordinates(900), 0, GtidPosition.parse(SERVER + ":1-5:7"));

        assertThat(view.shows(at(200, GtidPosition.parse(SERVER + ":1-5")))).isTrue();
        assertThat(view.shows(at(400, GtidPosition.parse(SERVER + ":1-7")))).isFalse();
    }

    private static MySqlPosition at(long offset, GtidPosition gtids) {
        return new MySqlPosition(SERVER, coordinates(offset), 0, gtids);
    }

    private static BinlogOffset coordinates(long offset) {
        return new BinlogOffset("binlog.000001", offset);
    }
}
