package dev.cistern.runtime.filter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.model.Column;
import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.common.state.InMemoryReaderState;
import dev.cistern.filter.GlobFilterEngine;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HiddenColumnsTest {
    private static final TableId USERS = TableId.of("pii", "u");

    private final HiddenColumns hidden = new HiddenColumns(
            "exclude.columns",
            new GlobFilterEngine().compile(new FilterRules("", "", "pii.u.ssn")).columnPatterns(),
            new InMemoryReaderState(),
            (topic, text) -> {});

    @Test
    void aHiddenColumnLeavesTheDefinitionAndTheKeyFollows() {
        TableDefinition projected = hidden.project(table(USERS, List.of(2), "SSN", "name", "id"));
        assertThat(HiddenColumns.namesOf(projected)).containsExactly("name", "id");
        assertThat(projected.key()).containsExactly(1);
        assertThatThrownBy(() -> hidden.project(table(USERS, List.of(0), "ssn")))
                .hasMessageContaining("pii.u.ssn");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "_u_gho",
                "_u_del",
                "_u_new",
                "__u_new",
                "_u_old",
                "lhmn_u",
                "u_backup",
                "u_v2",
                "pgosc_st_u_1a2b3c"
            })
    void aShadowTableHidesWhatItsOriginalHides(String name) {
        assertThat(visibleColumns(TableId.of("pii", name), "id", "ssn")).containsExactly("id");
    }

    @Test
    void anUnrelatedTableHidesNothing() {
        assertThat(visibleColumns(TableId.of("pii", "units"), "id", "ssn")).containsExactly("id", "ssn");
    }

    @Test
    void hidingFollowsRenamesOfTheColumnAndItsTable() {
        TableId moved = TableId.of("crm", "people");
        hidden.columnsObserved(USERS, List.of("id", "ssn"));
        hidden.columnsAltered(USERS, new ColumnChanges(Map.of("ssn", "tax"), List.of()));
        hidden.tableDerived(USERS, moved);
        hidden.columnsAltered(moved, new ColumnChanges(Map.of("tax", "number"), List.of()));
        assertThat(visibleColumns(moved, "id", "number", "added")).containsExactly("id", "added");
    }

    @Test
    void aNewNameAtAHiddenColumnsPositionIsHiddenUnlessTheDropWasReported() {
        hidden.columnsObserved(USERS, List.of("id", "ssn"));
        assertThat(visibleColumns(USERS, "id", "tax")).containsExactly("id");
        hidden.columnsAltered(USERS, new ColumnChanges(Map.of(), List.of("ssn")));
        assertThat(visibleColumns(USERS, "id", "note")).containsExactly("id", "note");
    }

    private List<String> visibleColumns(TableId id, String... columns) {
        return HiddenColumns.namesOf(hidden.project(table(id, List.of(), columns)));
    }

    private static TableDefinition table(TableId id, List<Integer> key, String... columns) {
        return new TableDefinition(
                id,
                Stream.of(columns)
                        .map(name -> Column.of(name, LogicalType.TEXT))
                        .toList(),
                key);
    }
}
