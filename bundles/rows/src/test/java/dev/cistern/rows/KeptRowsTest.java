package dev.cistern.rows;

import static dev.cistern.rows.RowsFixture.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.bytes.ByteWriter;
import dev.cistern.api.model.CellWriter;
import dev.cistern.api.model.ColumnChanges;
import dev.cistern.api.model.Field;
import dev.cistern.api.model.Fields;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.Row;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.rows.KeptTable;
import dev.cistern.api.rows.KeptTable.State;
import dev.cistern.api.rows.RowWriter.Reads;
import dev.cistern.api.rows.RowsView;
import dev.cistern.api.rows.Unlogged;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeptRowsTest {
    private static final TableDefinition T = table("t", "*id", "a", "b");
    private static final TableDefinition BAG = table("bag", "a", "b");

    @TempDir
    Path folder;

    private RowsFixture store;

    @BeforeEach
    void open() {
        store = new RowsFixture(folder);
        store.create(T);
        store.commit(Op.INSERT, T, "1 10 100");
        store.commit(Op.INSERT, T, "2 20 200");
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void partialImagesAreCompletedOnlyFromACompleteTable() {
        long from = store.nextOffset();
        store.commit(Op.UPDATE, T, "1 ? ? 3 11 ?");
        store.commit(Op.GAP, T, "");
        store.commit(Op.DELETE, T, "2 ? ?");

        assertThat(store.changesFrom(from)).containsExactly("update 1 10 100 > 3 11 100", "delete 2 ? ? >");
    }

    @Test
    void aChangeThatContradictsTheKeptRowMakesTheTableIncomplete() {
        long from = store.nextOffset();
        store.commit(Op.UPDATE, T, "1 99 ? 1 11 ?");

        assertThat(store.stateOf(T)).isEqualTo(State.REPAIRING);
        assertThat(store.changesFrom(from)).containsExactly("update 1 99 ? > 1 11 ?");
    }

    @Test
    void aSilentReadStoresOnlyTheDifferences() {
        store.commit(Op.INSERT, T, "3 30 300");
        store.commit(Op.GAP, T, "");
        long from = store.nextOffset();
        store.read(Reads.SILENT, T, List.of("1 10 100", "3 31 300", "4 40 400"));

        assertThat(store.changesFrom(from))
                .containsExactly(
                        "derived update 3 30 300 > 3 31 300", "derived insert > 4 40 400", "derived delete 2 20 200 >");
        assertThat(store.stateOf(T)).isEqualTo(State.COMPLETE);
    }

    @Test
    void equalRowsOfATableWithoutAKeyAreCounted() throws InterruptedException {
        store.read(Reads.SILENT, BAG, List.of("1 1", "1 1", "1 1", "2 2"));
        store.commit(Op.DELETE, BAG, "1 1");
        long from = store.nextOffset();
        store.read(Reads.SILENT, BAG, List.of("1 1", "2 2", "2 2"));

        assertThat(store.changesFrom(from)).containsExactly("derived insert > 2 2", "derived delete 1 1 >");
        assertThat(store.keptRows(BAG)).containsExactlyInAnyOrder("1 1", "2 2", "2 2");
    }

    @Test
    void rowsFollowRenamesAndNewColumnsWithoutARead() throws InterruptedException {
        TableDefinition next = table("u", "added", "*id", "c");
        store.ddl(
                next,
                Fields.NONE
                        .with(Field.RENAMED_FROM, "t")
                        .with(Field.FILLS, nullInFirstOfThree())
                        .with(Field.COLUMN_CHANGES, new ColumnChanges(Map.of("b", "c"), List.of("a")).encode()));
        store.restart();

        assertThat(store.keptRows(next)).containsExactly("null 1 100", "null 2 200");
        assertThat(store.rows.tables()).containsExactly(new KeptTable(next.id(), State.COMPLETE));
    }

    @Test
    void aColumnThatMayBeARenamedOneIsNotGuessed() throws InterruptedException {
        TableDefinition next = table("t", "*id", "a", "c");
        store.ddl(next, Fields.NONE);

        assertThat(store.keptRows(next)).containsExactly("1 10 ?", "2 20 ?");
        assertThat(store.stateOf(next)).isEqualTo(State.REPAIRING);
    }

    @Test
    void theUnknownValuesOfANewColumnAreStoredAsDifferences() {
        TableDefinition next = table("t", "*id", "a", "b", "c");
        store.ddl(next, Fields.NONE.with(Field.UNLOGGED, "changed values"));
        long from = store.nextOffset();

        store.read(Reads.SILENT, next, List.of("1 10 100 7", "2 20 200 null"));

        assertThat(store.changesFrom(from))
                .containsExactly("derived update 1 10 100 ? > 1 10 100 7", "derived update 2 20 200 ? > 2 20 200 null");
        assertThat(store.log.cursorAt(from - 2).next().fields().number(Field.DIFFERENCES_FOLLOW))
                .isPresent();
    }

    @Test
    void aTableWhoseNewKeyIsUnknownIsEmptiedUnderItsOldNameAndNeedsASnapshot() {
        TableDefinition next = table("u", "*serial", "id", "a", "b");
        store.checkpoint();
        long from = store.nextOffset();
        store.ddl(next, Fields.NONE.with(Field.UNLOGGED, "changed values").with(Field.RENAMED_FROM, "t"));

        assertThat(store.changesFrom(from)).containsExactly("derived delete 1 10 100 >", "derived delete 2 20 200 >");
        LogRecord delete = store.log.cursorAt(from + 1).next();
        assertThat(delete.isDeleteBeforeSnapshot()).isTrue();
        assertThat(delete.schema().definition()).isEqualTo(T);
        assertThat(store.log.cursorAt(from + 3).next().fields().number(Field.SNAPSHOT_FOLLOWS))
                .isPresent();
        assertThat(store.stateOf(next)).isEqualTo(State.UNREAD);

        store.crash(BAG, "9 9");
        assertThat(store.stateOf(next)).isEqualTo(State.UNREAD);
    }

    @Test
    void aSnapshotOfATableWithoutAKeyFirstDeletesEachCopyOfItsRows() throws InterruptedException {
        store.create(BAG);
        store.commit(Op.INSERT, BAG, "1 1");
        store.commit(Op.INSERT, BAG, "1 1");
        store.checkpoint();
        long from = store.nextOffset();
        store.read(Reads.LOGGED, BAG, List.of("1 1"));

        assertThat(store.changesFrom(from)).containsExactly("derived delete 1 1 >", "derived delete 1 1 >");
        assertThat(store.log.cursorAt(from + 3).next().op()).isEqualTo(Op.SNAPSHOT_BEGIN);

        store.crash(BAG, "9 9");
        assertThat(store.keptRows(BAG)).containsExactly("1 1");
        assertThat(store.stateOf(BAG)).isEqualTo(State.COMPLETE);
    }

    @Test
    void aViewDoesNotShowLaterChanges() throws InterruptedException {
        try (RowsView view = store.rows.openView()) {
            assertThat(view.nextOffset()).isEqualTo(store.nextOffset());
            store.commit(Op.TRUNCATE, T, "");

            assertThat(Stream.generate(view.records(List.of(T.id())))
                            .takeWhile(Objects::nonNull)
                            .map(record -> record.op().label()))
                    .containsExactly("begin", "snapshot-begin", "read", "read", "snapshot-end", "commit");
        }
    }

    @Test
    void changesThatTheLogDoesNotHoldAreNotForgottenInACrash() {
        TableDefinition uncaptured = table("uncaptured", "*id");
        store.read(Reads.SILENT, uncaptured, List.of("1"));
        store.checkpoint();
        long from = store.nextOffset();
        store.commit(Op.INSERT, uncaptured, "2");
        store.commit(Reads.LOGGED, sink -> store.rowWriter.markIncomplete(T.id(), Unlogged.DELETES));
        store.crash(T, "9 9 9");

        assertThat(List.of(store.stateOf(T), store.stateOf(uncaptured))).containsOnly(State.REPAIRING);
        assertThat(store.changesFrom(from)).isEmpty();
    }

    /** The stored rows came from a silent read, so they cannot have been rebuilt from the stored log. */
    @Test
    void rowsOfFormatVersion1Open(@TempDir Path copy) throws Exception {
        Path stored = Path.of(getClass().getResource("/format-1").toURI());
        try (Stream<Path> files = Files.walk(stored)) {
            for (Path file : files.skip(1).toList()) {
                Files.copy(file, copy.resolve(stored.relativize(file).toString()));
            }
        }
        try (RowsFixture old = new RowsFixture(copy)) {
            assertThat(old.keptRows(T)).containsExactly("1 10 null", "2 20 null", "3 30 300");
            assertThat(old.keptRows(BAG)).containsExactly("1 1", "1 1");
            assertThat(old.rows.tables()).extracting(KeptTable::state).containsOnly(State.COMPLETE);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void rowsAndTheirIndexEqualAModelThroughCrashes(long seed) throws InterruptedException {
        Random random = new Random(seed);
        NavigableMap<Integer, Integer> model = new TreeMap<>(Map.of(1, 10, 2, 20));
        store.commit(Op.UPDATE, T, "1 ? ? ? ? 0");
        store.commit(Op.UPDATE, T, "2 ? ? ? ? 0");
        for (int step = 0; step < 400; step++) {
            int id = random.nextInt(40) - 20;
            int value = random.nextInt(4);
            int choice = random.nextInt(100);
            if (choice < 3) {
                store.checkpoint();
            } else if (choice < 5) {
                store.crash(T, "99 " + value + " 0");
            } else if (choice < 6) {
                store.commit(Op.TRUNCATE, T, "");
                model.clear();
            } else if (choice < 20) {
                assertThat(idsWith(value))
                        .containsExactlyElementsOf(model.keySet().stream()
                                .filter(key -> model.get(key) == value)
                                .toList());
            } else if (choice < 40 && model.remove(id) != null) {
                store.commit(Op.DELETE, T, id + " ? ?");
            } else if (model.put(id, value) == null) {
                store.commit(Op.INSERT, T, id + " " + value + " 0");
            } else {
                store.commit(Op.UPDATE, T, id + " ? ? ? " + value + " ?");
            }
        }

        assertThat(store.keptRows(T))
                .isEqualTo(model.entrySet().stream()
                        .map(row -> row.getKey() + " " + row.getValue() + " 0")
                        .toList());
        assertThat(store.stateOf(T)).isEqualTo(State.COMPLETE);
    }

    private static String nullInFirstOfThree() {
        ByteWriter cells = new ByteWriter();
        new CellWriter(cells).sqlNull().absent().absent();
        return Base64.getEncoder().encodeToString(cells.toByteArray());
    }

    private List<Integer> idsWith(int value) {
        ByteWriter cells = new ByteWriter();
        new CellWriter(cells).integer(value);
        List<Integer> ids = new ArrayList<>();
        store.commit(
                Reads.LOGGED,
                sink -> store.rowWriter.forEachMatch(
                        T.id(), List.of(1), Row.of(cells.toByteArray()), null, row -> ids.add((int) row.integer(0))));
        return ids;
    }
}
