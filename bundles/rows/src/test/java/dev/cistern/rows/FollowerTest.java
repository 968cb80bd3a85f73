package dev.cistern.rows;

import static dev.cistern.rows.RowsFixture.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableDefinition;
import dev.cistern.api.rows.KeptRows;
import dev.cistern.api.rows.KeptTable;
import dev.cistern.api.rows.RowWriter.Reads;
import dev.cistern.api.rows.Unlogged;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kept rows beside a log that another member's rows were written with. */
class FollowerTest {
    private static final TableDefinition ITEMS = table("items", "*id", "amount");

    private final RocksRowStorage storage = new RocksRowStorage();
    private RowsFixture leader;
    private KeptRows follower;
    private Path folder;

    @BeforeEach
    void open(@TempDir Path root) {
        folder = root;
        leader = new RowsFixture(root.resolve("leader"));
        follower = storage.open(root.resolve("follower"), leader.log);
    }

    @AfterEach
    void close() {
        storage.close();
        leader.close();
    }

    @Test
    void aFollowerReplaysWhatIsLogged() throws InterruptedException {
        leader.create(ITEMS);
        leader.commit(Op.INSERT, ITEMS, "1 10");
        leader.checkpoint();

        follower.follow();

        assertThat(follower.tables()).containsExactly(new KeptTable(ITEMS.id(), KeptTable.State.COMPLETE));
        assertThat(RowsFixture.rowsIn(follower, ITEMS)).containsExactly("1 10");
    }

    @Test
    void aSilentReadReachesAFollowerWithTheLeadersCheckpoint() throws Exception {
        leader.read(Reads.SILENT, ITEMS, List.of("1 10"));
        assertThat(leader.rows.exportableTables()).isEmpty();
        leader.checkpoint();
        leader.commit(Op.INSERT, ITEMS, "2 20");
        leader.changesFrom(0);
        follower.follow();
        assertThat(follower.tables()).containsExactly(new KeptTable(ITEMS.id(), KeptTable.State.UNREAD));
        assertThat(leader.rows.exportableTables()).containsExactly(ITEMS.id());

        Path exported = Files.createDirectory(folder.resolve("exported"));
        leader.rows.export(exported);
        follower.install(exported);

        assertThat(follower.tables()).containsExactly(new KeptTable(ITEMS.id(), KeptTable.State.COMPLETE));
        assertThat(RowsFixture.rowsIn(follower, ITEMS)).containsExactly("1 10", "2 20");
    }

    @Test
    void aMemberThatTakesOverWithoutTheRowsKnowsThatARepairIsLost() {
        leader.read(Reads.SILENT, ITEMS, List.of("1 10"));
        leader.checkpoint();
        assertThat(leader.lostRepairsIn(follower)).isEmpty();

        leader.commit(Reads.LOGGED, sink -> leader.rowWriter.markIncomplete(ITEMS.id(), Unlogged.ANY_CHANGE));
        leader.checkpoint();
        assertThat(leader.rowWriter.lostRepairs()).isEmpty();
        assertThat(leader.lostRepairsIn(follower)).containsExactly(ITEMS.id());

        leader.read(Reads.SILENT, ITEMS, List.of("1 11"));
        leader.checkpoint();
        assertThat(leader.lostRepairsIn(follower)).isEmpty();
    }
}
