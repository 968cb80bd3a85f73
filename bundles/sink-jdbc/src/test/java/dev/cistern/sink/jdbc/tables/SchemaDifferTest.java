package dev.cistern.sink.jdbc.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
import dev.cistern.sink.jdbc.tables.SchemaDiffer.Trigger;
import java.util.List;
import java.util.Map;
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
    void mySqlsImplicitDefaultIsUsedOnlyAtTheDdlRecord() {
        Column rank = notNull("rank", null);
        SchemaDiffer atDdl =
                new SchemaDiffer(Fixtures.POSTGRES, definition(List.of(0), ID, QUANTITY, rank), COPY, Trigger.DDL);

        assertThat(atDdl.forTableWithRows().added)
                .extracting(ColumnSpec::backfill)
                .containsExactly("0");
        assertThatThrownBy(differ(COPY, ID, QUANTITY, rank)::forTableWithRows)
                .isInstanceOf(TargetMismatchException.class);
    }

    @Test
    void onlyColumnsThatTheSinkCreatedAreDropped() {
        TargetTable table = sinksTable(created(ID), created(QUANTITY), usersColumn("loaded_at", "date"));
        ColumnChanges drops = new ColumnChanges(Map.of(), List.of("quantity", "loaded_at"));

        assertThat(differ(table, ID).forTableWithRows().dropped).containsExactly("quantity");
        assertThat(SchemaDiffer.ofDdl(table, drops).dropped).containsExactly("quantity");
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

        TableDelta delta = SchemaDiffer.ofDdl(sinksTable(created(ID), created(QUANTITY), amount), changes);
        assertThat(delta.renamed).isEqualTo(Map.of("quantity", "amount"));
        assertThat(delta.dropped).containsExactly("amount");
        assertThat(SchemaDiffer.ofDdl(sinksTable(created(ID), amount), changes).isNeeded())
                .as("repeated after a crash")
                .isFalse();
    }

    @Test
    void swappingTwoNamesIsRefused() {
        ColumnChanges swap = new ColumnChanges(Map.of("id", "quantity", "quantity", "id"), List.of());

        assertThatThrownBy(() -> SchemaDiffer.ofDdl(COPY, swap)).isInstanceOf(TargetMismatchException.class);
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
        TableDelta delta = new SchemaDiffer(Fixtures.POSTGRES, rekeyed, COPY, Trigger.DDL).forTableWithRows();

        assertThat(delta.changesKey()).isTrue();
        assertThat(delta.key).containsExactly("quantity");
        assertThat(delta.redefined).extracting(ColumnSpec::name).containsExactly("id");
    }

    @Test
    void aNewKeyColumnCannotBeBackfilled() {
        TableDefinition rekeyed = definition(List.of(0, 2), ID, QUANTITY, notNull("rank", "7"));

        assertThatThrownBy(new SchemaDiffer(Fixtures.POSTGRES, rekeyed, COPY, Trigger.DDL)::forTableWithRows)
                .hasMessageContaining("new column rank");
    }

    @Test
    void aUsersTableKeepsItsKeyAndTypesAndMayUseAnotherCase() {
        List<TargetColumn> columns = List.of(usersColumn("ID", "text"), usersColumn("Quantity", "text"));
        TargetTable table = new TargetTable(NAME, columns, List.of("Quantity"), "t_pkey", false, "");

        assertThat(differ(table, ID, QUANTITY).forTableWithRows().isNeeded()).isFalse();
    }

    /** Compares a target table with a MySQL table whose first column is its key. */
    private static SchemaDiffer differ(TargetTable table, Column... columns) {
        return new SchemaDiffer(Fixtures.POSTGRES, definition(List.of(0), columns), table, Trigger.ROW);
    }

    private static TableDefinition definition(List<Integer> key, Column... columns) {
        return new TableDefinition(TableId.of("shop", "t"), List.of(columns), key);
    }

    private static TargetTable sinksTable(TargetColumn... columns) {
        String comment = TargetTable.COMMENT_PREFIX + "shop.t";
        return new TargetTable(NAME, List.of(columns), List.of("id"), "t_pkey", false, comment);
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
