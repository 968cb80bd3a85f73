package dev.cistern.binlog.gtid;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashSet;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MySqlGtidSetTest {
    private static final String A = "3e11fa47-71ca-11e1-9e33-c80aa9429562";
    private static final String B = "89dfa8a4-0000-11e1-9e33-c80aa9429562";

    @Test
    void readsWhatMySqlPrints() {
        assertThat(MySqlGtidSet.parse(B.toUpperCase(Locale.ROOT) + ":1-3:4:9,\n" + A + ":1-9:blue:1-2"))
                .hasToString(A + ":1-9:blue:1-2," + B + ":1-4:9");
        assertThat(MySqlGtidSet.parse("").isEmpty()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"now", A, A + ":0", A + ":5-1", A + ":tag", A + ":1,", "abc:1"})
    void rejectsInvalidText(String text) {
        assertThatThrownBy(() -> MySqlGtidSet.parse(text)).isInstanceOf(IllegalArgumentException.class);
    }

    @Property(seed = "1")
    void agreesWithAPlainSet(@ForAll Random random) {
        Set<String> model = new HashSet<>();
        MySqlGtidSet set = MySqlGtidSet.parse("");
        for (int i = random.nextInt(40); i > 0; i--) {
            String source = random.nextBoolean() ? A : B;
            int number = 1 + random.nextInt(20);
            MySqlGtidSet single = MySqlGtidSet.parse(source + ":" + number);
            assertThat(set.containsAll(single)).isEqualTo(!model.add(source + ":" + number));
            MySqlGtidSet more = (MySqlGtidSet) set.plus(new Gtid(source, number, false));
            assertThat(more.containsAll(set)).isTrue();
            set = more;
        }
        assertThat(MySqlGtidSet.parse(set.toString()))
                .isEqualTo(set)
                .isEqualTo(MySqlGtidSet.parse(String.join(",", model)));
    }

    @Test
    void mariaDbsPositionIsTheLastOfEachDomain() {
        GtidPosition position = GtidPosition.parse("1-7-20, 0-1-5").plus(new Gtid("0-2", 6, true));
        assertThat(position).hasToString("0-2-6,1-7-20");
        assertThat(position.containsAll(GtidPosition.parse("0-1-5"))).isTrue();
        assertThat(position.containsAll(GtidPosition.parse("2-1-1"))).isFalse();
    }
}
