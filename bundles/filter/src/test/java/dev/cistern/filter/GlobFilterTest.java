package dev.cistern.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.model.TableId;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobFilterTest {

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '\'',
            value = {
                "''                   | ''         | shop  | orders  | true",
                "shop.*               | ''         | shop  | orders  | true",
                "shop.*               | ''         | shops | orders  | false",
                "shop.*               | *.ord?rs   | shop  | orders  | false",
                "' crm.* , shop.o*, ' | ''         | shop  | orders  | true",
                "*                    | ''         | shop  | orders  | true",
                "SHOP.GRÖßE           | ''         | shop  | größe   | true",
                "\"Shop\".*           | ''         | shop  | orders  | false",
                "`a.b`.\"x,\"\"*\"    | ''         | a.b   | x,\"*   | true",
                "a.\"*\"              | ''         | a     | orders  | false",
                "a.*                  | ''         | a.b   | c       | false"
            })
    void tables(String include, String exclude, String database, String table, boolean included) {
        TableFilter filter = compile(include, exclude, "");
        assertThat(filter.includes(TableId.of(database, table))).isEqualTo(included);
        assertThat(filter.includes(new TableId("other", database, table)))
                .as("by schema")
                .isEqualTo(included);
    }

    @Property(seed = "1", tries = 3000)
    void aGlobMatchesAsItsRegularExpressionDoes(
            @ForAll @Chars({'a', 'B', 'é', '*', '?'}) @StringLength(min = 1, max = 6) String glob,
            @ForAll @Chars({'A', 'b', 'É', '*'}) @StringLength(max = 6) String name) {
        boolean expected = name.matches("(?iu)" + glob.replace("?", ".").replace("*", ".*"));
        assertThat(compile("db." + glob, "", "").includes(TableId.of("db", name)))
                .isEqualTo(expected);
        assertThat(compile("", "db." + glob, "").includes(TableId.of("db", name)))
                .isEqualTo(!expected);
    }

    @Property(seed = "1")
    void anyNameCanBeQuoted(@ForAll @StringLength(min = 1) String name) {
        TableFilter filter = compile("db.\"" + name.replace("\"", "\"\"") + "\"", "", "");
        assertThat(filter.includes(TableId.of("db", name))).isTrue();
        assertThat(filter.includes(TableId.of("db", name + "x"))).isFalse();
    }

    @Test
    void manyStarsDoNotMakeMatchingExplode() {
        assertThat(compile("db." + "*a".repeat(200) + "b", "", "").includes(TableId.of("db", "a".repeat(400))))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "shop # needs 2 parts",
                "a.b.c # needs 2 parts",
                "shop. # empty part",
                "shop\\..* # not a regular expression",
                "shop.(a|b) # not a regular expression",
                "shop.% # not a regular expression",
                "\"shop.* # closing quote",
                "a.b c.d # a comma",
                ", # no pattern"
            })
    void aMalformedPatternIsRefused(String pattern, String problem) {
        assertThatThrownBy(() -> compile("", pattern, ""))
                .hasMessageContainingAll("in exclude", problem, "shop.orders");
    }

    private static TableFilter compile(String include, String exclude, String columns) {
        return new GlobFilterEngine().compile(new FilterRules(include, exclude, columns));
    }
}
