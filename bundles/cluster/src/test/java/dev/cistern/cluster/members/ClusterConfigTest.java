package dev.cistern.cluster.members;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.cluster.transport.Member;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterConfigTest {
    private static final String SECRET = "0123456789abcdef";

    @Test
    void spacesAndATrailingCommaOrLineBreakAreIgnored() {
        ClusterConfig config = configOf(" a = one.example:8281 ,\n b=[::1]:8282,", "b\n", SECRET + "\n");

        assertThat(config.listed()).containsExactly(new Member("a", "one.example:8281"), new Member("b", "[::1]:8282"));
        assertThat(config.self().port()).isEqualTo(8282);
        assertThat(config.secret()).isEqualTo(SECRET);
        assertThat(config.toString()).doesNotContain(SECRET);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                | a | must list 1 to 15 members
            a=one             | a | has the entry 'a=one'
            one:1             | a | has the entry 'one:1'
            a=http://one:1    | a | has the entry
            a=one:70000       | a | has the entry
            a=one:1,a=two:1   | a | a name or an address twice
            a=one:1,b=one:1   | a | a name or an address twice
            a=one:1,b=two:1   | c | Set it to one of a, b
            """)
    void aMistakeNamesItsVariable(String members, String node, String message) {
        assertThatThrownBy(() -> configOf(members, node, SECRET))
                .hasMessageContaining(message)
                .hasMessageContaining("CISTERN_");
    }

    @Test
    void aShortSecretIsRefusedAndNotShown() {
        assertThatThrownBy(() -> configOf("a=one:1", "a", "hunter2"))
                .hasMessageContaining("CISTERN_CLUSTER_SECRET")
                .hasMessageNotContaining("hunter2");
    }

    private static ClusterConfig configOf(String members, String node, String secret) {
        return ClusterConfig.from(
                Map.of("CISTERN_CLUSTER", members, "CISTERN_NODE", node, "CISTERN_CLUSTER_SECRET", secret)::get);
    }
}
