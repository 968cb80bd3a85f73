package dev.cistern.reader.postgres.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.model.Fields;
import dev.cistern.api.model.Position;
import dev.cistern.api.model.TransactionInfo;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class XidViewTest {
    private static final Position ANYWHERE = Position.of(new byte[0], "");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    10:14:10,12                      | 9          | true
    10:14:10,12                      | 11         | true
    10:14:10,12                      | 12         | false
    10:14:10,12                      | 14         | false
    4294967290:4294967300:4294967299 | 4294967295 | true
    4294967290:4294967300:4294967299 | 3          | false
    4294967290:4294967290:           | 5          | false
    2147483650:2147483650:           | 2147483647 | true
    """)
    void showsEndedTransactionsAcrossAWraparound(String snapshot, String xid, boolean shown) {
        assertThat(XidView.parse(snapshot).shows(new TransactionInfo(xid, 0, Fields.NONE), ANYWHERE))
                .isEqualTo(shown);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    10:14:10,12            | 10:14:10,12            | false
    10:14:10,12            | 10:14:10               | true
    10:14:10,12            | 10:15:10,12            | true
    10:14:10,12            | 10:16:10,12,14         | false
    10:14:10,12            | 10:16:10,12            | true
    2147483647:2147483647: | 2147483648:2147483648: | true
    """)
    void noticesEveryEndedTransactionExceptTheGivenOne(String earlier, String later, boolean more) {
        assertThat(XidView.parse(later).showsMoreThan(XidView.parse(earlier), 15))
                .isEqualTo(more);
    }
}
