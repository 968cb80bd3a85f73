package dev.cistern.sink.jdbc.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.cistern.api.model.Column;
import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.LogicalType;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.model.TableId;
import dev.cistern.sink.jdbc.Fixtures;
import dev.cistern.sink.jdbc.dialect.ColumnType;
import dev.cistern.sink.jdbc.dialect.TableDelta;
import dev.cistern.sink.jdbc.dialect.TableDelta.ColumnSpec;
import dev.cistern.sink.jdbc.dialect.TableName;
import dev.cistern.sink.jdbc.dialect.TargetColumn;
import dev.cistern.sink.jdbc.dialect.TargetMismatchException;
import dev.cistern.sink.jdbc.dialect.TargetTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SchemaDifferTest {
    private static final TableName NAME = new TableName("shop", "t");
    private static final Column ID = integer("id", "int");
    private static final Column QUANTITY = integer("quantity", "int");
    private static final TargetTable COPY = sinksTable(created(ID), created(QUANTITY));

    @Test
    void anUnchangedTableNeedsNothing() {
        assertThat(differ(COPY, ID, QUANTITY).forTableWithRows().isNeeded()).isFalse();
    }

    @Test
    void anAddedColumnIsBackfilledWithItsConstantDefault() {
        TableDelta delta = differ(COPY, ID, QUANTITY, notNull("rank", "7"), integer("note", "int"))
                .forTableWithRows();

        assertThat(delta.added).extracting(ColumnSpec::name).containsExactly("rank", "note");
        assertThat(delta.added).extracting(ColumnSpec::backfill).containsExactly("7", null);
    }

    @Test
    void anAddedColumnWithAComputedDefaultIsRefusedUnlessTheTableIsEmpty() {
        SchemaDiffer differ = differ(COPY, ID, QUANTITY, notNull("rank", "rand()"));

        assertThatThrownBy(differ::forTableWithRows)
                .isInstanceOf(TargetMismatchException.class)
                .hasMessageContaining("new column rank");
        assertThat(differ.forEmptyTable().added).extracting(ColumnSpec::name).containsExactly("rank");
    }

    @Test
    void aLoggedValueFillsANewColumnAndAnyOtherIsRepaired() {
        Column rank = notNull("rank", "7");

        TableDelta logged = repairable(new KnownValues(Map.of("rank", "5"), false), ID, QUANTITY, rank)
                .forTableWithRows();
        TableDelta unknown = repairable(KnownValues.NONE, ID, QUANTITY, rank).forTableWithRows();
        TableDelta derived =
                repairable(new KnownValues(Map.of(), true), ID, QUANTITY, rank).forTableWithRows();

        assertThat(List.of(logged, unknown, derived))
                .extracting(delta -> delta.added.get(0).backfill(), delta -> delta.needsRepair)
                .containsExactly(tuple("5", false), tuple(null, true), tuple(null, false));
    }

    @Test
    void aColumnThatCannotBeConvertedIsClearedAndRepaired() {
        SchemaDiffer narrower = repairable(KnownValues.NONE, ID, integer("quantity", "smallint"));
        SchemaDiffer textKey = repairable(KnownValues.NONE, Column.of("id", LogicalType.TEXT), QUANTITY);

        assertThat(repairable(KnownValues.NONE, ID, integer("quantity", "bigint"))
                        .forTableWithRows()
                        .needsRepair)
                .isFalse();
        assertThat(narrower.forTableWithRows().cleared).containsExactly("quantity");
        assertThat(narrower.forTableWithRows().needsRepair).isTrue();
        assertThat(narrower.losesKey(narrower.forTableWithRows())).isFalse();
        assertThat(textKey.losesKey(textKey.forTableWithRows())).isTrue();
    }

    @Test
    void onlyColumnsThatTheSinkCreatedAreDropped() {
        TargetTable table = sinksTable(created(ID), created(QUANTITY), usersColumn("loaded_at", "date"));
        ColumnChanges drops = new ColumnChanges(Map.of(), List.of("quantity", "loaded_at"));

        assertThat(differ(table, ID).forTableWithRows().dropped).containsExactly("quantity");
        assertThat(SchemaDiffer.ofDdl(table, drops, false).dropped).containsExactly("quantity");
    }

    @Test
    void aDropWithAnAdditionIsRefusedAsAPossibleRename() {
        assertThatThrownBy(differ(COPY, ID, integer("amount", "int"))::forTableWithRows)
                .hasMessageContaining("whether that is a rename");
    }

    @Test
    void aLoggedRenameIsAppliedOnce() {
        // The DDL drops the old column amount, and gives its name to quantity.
        ColumnChanges changes = new ColumnChanges(Map.of("quantity", "amount"), List.of("amount"));
        TargetColumn amount = created(integer("amount", "int"));

        TableDelta delta = SchemaDiffer.ofDdl(sinksTable(created(ID), created(QUANTITY), amount), changes, false);
        assertThat(delta.renamed).isEqualTo(Map.of("quantity", "amount"));
        assertThat(delta.dropped).containsExactly("amount");
        assertThat(SchemaDiffer.ofDdl(sinksTable(created(ID), amount), changes, false)
                        .isNeeded())
                .as("repeated after a crash")
                .isFalse();
    }

    @Test
    void swappingTwoNamesIsRepairedOrElseRefused() {
        ColumnChanges swap = new ColumnChanges(Map.of("id", "quantity", "quantity", "id"), List.of());

        assertThatThrownBy(() -> SchemaDiffer.ofDdl(COPY, swap, false)).isInstanceOf(TargetMismatchException.class);
        assertThat(SchemaDiffer.ofDdl(COPY, swap, true).needsRepair).isTrue();
        assertThat(SchemaDiffer.ofDdl(COPY, swap, true).renamed).isEmpty();
    }

    @Test
    void aWiderTypeOfTheSameFamilyIsApplied() {
        TableDelta delta = differ(COPY, ID, integer("quantity", "bigint")).forTableWithRows();

        assertThat(delta.redefined).extracting(column -> column.type().sql()).containsExactly("bigint");
    }

    @Test
    void aTypeThatMayChangeValuesIsRefusedUnlessTheTableIsEmpty() {
        SchemaDiffer toText = differ(COPY, ID, Column.of("quantity", LogicalType.TEXT));
        SchemaDiffer toSmallerScale = differ(sinksTable(created(ID), created(price(4))), ID, price(2));

        for (SchemaDiffer differ : List.of(toText, toSmallerScale)) {
            assertThatThrownBy(differ::forTableWithRows).hasMessageContaining("type of its column");
            assertThat(differ.forEmptyTable().redefined).hasSize(1);
        }
    }

    @Test
    void aColumnThatAUserRetypedIsLeftAlone() {
        TargetColumn retyped = new TargetColumn(
                "quantity", "text", -1, false, false, created(QUANTITY).comment());
        SchemaDiffer differ = differ(sinksTable(created(ID), retyped), ID, integer("quantity", "bigint"));

        assertThat(differ.forTableWithRows().isNeeded()).isFalse();
    }

    @Test
    void aNewKeyIsAppliedAndTheOldKeyColumnBecomesNullable() {
        TableDefinition rekeyed = definition(List.of(1), ID, QUANTITY);
        TableDelta delta =
                new SchemaDiffer(Fixtures.POSTGRES, rekeyed, COPY, KnownValues.NONE, false).forTableWithRows();

        assertThat(delta.changesKey()).isTrue();
        assertThat(delta.key).containsExactly("quantity");
        assertThat(delta.redefined).extracting(ColumnSpec::name).containsExactly("id");
    }

    @Test
    void aNewKeyColumnCannotBeBackfilled() {
        TableDefinition rekeyed = definition(List.of(0, 2), ID, QUANTITY, notNull("rank", "7"));

        assertThatThrownBy(
                        new SchemaDiffer(Fixtures.POSTGRES, rekeyed, COPY, KnownValues.NONE, false)::forTableWithRows)
                .hasMessageContaining("new column rank");
    }

    @Test
    void aUsersTableKeepsItsKeyAndTypesAndMayUseAnotherCase() {
        List<TargetColumn> columns = List.of(usersColumn("ID", "text"), usersColumn("Quantity", "text"));
        TargetTable table = new TargetTable(NAME, columns, List.of("Quantity"), "t_pkey", Optional.empty(), false, "");

        assertThat(differ(table, ID, QUANTITY).forTableWithRows().isNeeded()).isFalse();
    }

    /** Compares a target table with a table whose first column is its key, and that cannot be read again. */
    private static SchemaDiffer differ(TargetTable table, Column... columns) {
        return new SchemaDiffer(Fixtures.POSTGRES, definition(List.of(0), columns), table, KnownValues.NONE, false);
    }

    private static SchemaDiffer repairable(KnownValues known, Column... columns) {
        return new SchemaDiffer(Fixtures.POSTGRES, definition(List.of(0), columns), COPY, known, true);
    }

    private static TableDefinition definition(List<Integer> key, Column... columns) {
        return new TableDefinition(new TableId("db", "shop", "t"), List.of(columns), key);
    }

    private static TargetTable sinksTable(TargetColumn... columns) {
        String comment = TargetTable.COMMENT_PREFIX + "shop.t";
        return new TargetTable(NAME, List.of(columns), List.of("id"), "t_pkey", Optional.empty(), false, comment);
    }

    /** The column that the sink creates for a source column. */
    private static TargetColumn created(Column column) {
        ColumnType type =
                Fixtures.POSTGRES.typesOf(definition(List.of(), column)).get(0);
        return new TargetColumn(column.name(), type.sql(), -1, false, false, type.comment());
    }

    private static TargetColumn usersColumn(String name, String type) {
        return new TargetColumn(name, type, -1, false, false, "");
    }

    private static Column integer(String name, String declaredType) {
        return new Column(name, LogicalType.INTEGER, null, declaredType, -1, -1, true, null, List.of());
    }

    private static Column notNull(String name, String defaultValue) {
        return new Column(name, LogicalType.INTEGER, null, "int", -1, -1, false, defaultValue, List.of());
    }

    private static Column price(int scale) {
        return new Column("price", LogicalType.DECIMAL, null, "decimal", 10, scale, true, null, List.of());
    }
}
