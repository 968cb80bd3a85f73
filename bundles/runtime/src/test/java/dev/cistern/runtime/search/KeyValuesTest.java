package dev.cistern.runtime.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.api.storage.SearchTerms;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyValuesTest {
    private static TableDefinition keyedBy(LogicalType type, String declared) {
        return new TableDefinition(
                TableId.of("db", "t"),
                List.of(new Column("id", type, null, declared, -1, -1, false, null, List.of())),
                List.of(0));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            INTEGER  | int           | ' +007'                             | 7
            UNSIGNED | bigint        | 18446744073709551615                | 18446744073709551615
            DECIMAL  | decimal(8,2)  | 100.50                              | 100.5
            DECIMAL  | decimal(8,2)  | 1e2                                 | 100
            DECIMAL  | numeric       | 10.000                              | 10
            BOOLEAN  | boolean       | T                                   | true
            TEXT     | character(4)  | 'ab  '                              | ab
            TEXT     | uuid          | A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11 | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
            BINARY   | binary(3)     | +/8A                                | 0xfbff00
            BINARY   | binary(3)     | 0xFBFF00                            | 0xfbff00
            DATE     | date          | 0044-03-15 BC                       | 0044-03-15 BC
            TIME     | time(3)       | -838:59:58.500                      | -838:59:58.5
            DATETIME | datetime(6)   | 2026-03-01 10:00:00.000000          | 2026-03-01T10:00:00
            DATETIME | datetime      | 0000-00-00                          | 0000-00-00T00:00:00
            INSTANT  | timestamptz   | 2026-03-01 12:00:10.250+02          | 2026-03-01T10:00:10.25Z
            INSTANT  | timestamptz   | -infinity                           | -infinity
            """)
    void spellingsOfAValueShareTheirTextAndTheirTerm(
            LogicalType type, String declared, String typed, String canonical) {
        TableDefinition table = keyedBy(type, declared);
        Row row = KeyValues.toRow(table, List.of(typed)).orElseThrow();
        Row again = KeyValues.toRow(table, List.of(canonical)).orElseThrow();
        assertThat(KeyValues.of(table, row)).containsExactly(canonical).isEqualTo(KeyValues.of(table, again));
        assertThat(new SearchTerms(table).ofKey(row)).isEqualTo(new SearchTerms(table).ofKey(again));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            INTEGER | abc             | which is (id declared)
            INTEGER | {"other":1}     | which is (id declared)
            INTEGER | {"id":1,"id":2} | exactly one value for id
            INTEGER | {"id":[1]}      | exactly one value for id
            INTEGER | {id:1}          | not valid JSON
            INTEGER | {"id":1} 2      | after its closing brace
            DECIMAL | 1e999999999     | does not fit
            DATE    | 2026-13-01      | does not fit
            """)
    void aKeyThatCannotBeMeantIsRefused(LogicalType type, String key, String message) {
        assertThatThrownBy(() -> KeyParameter.parse(key).resolve(List.of(keyedBy(type, "declared"))))
                .hasMessageContaining(message);
    }
}
