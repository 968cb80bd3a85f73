package dev.cistern.reader.postgres.position;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TimelinesTest {
    private static final Timelines FIRST = Timelines.parse("", 1);
    private static final Timelines SECOND = Timelines.parse("1\t0/300\tno recovery target specified\n", 2);

    @Test
    void aPromotedServerSharesTheWalUpToItsSwitchPoint() {
        assertThat(FIRST.sharedUntil(SECOND)).isEqualTo(0x300);
        assertThat(SECOND.sharedUntil(FIRST)).isEqualTo(0x300);
        assertThat(SECOND.sharedUntil(Timelines.parse("1\t0/300\tx\n\n2\tA/0\tx\n", 3)))
                .isEqualTo(0xAL << 32);
    }

    @Test
    void twoPromotedStandbysShareOnlyWhatPrecedesBoth() {
        assertThat(SECOND.sharedUntil(Timelines.parse("1\t0/200\tx\n", 2))).isEqualTo(0x200);
        assertThat(SECOND.sharedUntil(Timelines.parse("1\t0/300\tx\n", 3))).isEqualTo(0x300);
    }

    @Test
    void aStoredHistorySharesAllWithItself() {
        assertThat(Timelines.decode(SECOND.encode()).sharedUntil(SECOND)).isEqualTo(Long.MAX_VALUE);
    }
}
