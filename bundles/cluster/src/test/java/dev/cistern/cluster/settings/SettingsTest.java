package dev.cistern.cluster.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.cluster.members.ClusterConfig;
import dev.cistern.cluster.members.MemberReport;
import dev.cistern.cluster.transport.Json;
import dev.cistern.cluster.transport.Member;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsTest {
    private static final String CFG = "cistern.store-shop.cfg";
    private static final String STATE = "cistern.store-shop.state";
    private static final UUID GROUP = UUID.randomUUID();

    private final SharedState state = new SharedState(
            UUID.randomUUID(),
            0,
            new TreeMap<>(Map.of("a", "one:1")),
            new TreeMap<>(Map.of(CFG, text("url = 1"))),
            new TreeMap<>(),
            new TreeMap<>());

    @TempDir
    Path etc;

    @Test
    void aDeposedLeaderChangesNoFileOfItsStore() {
        apply(new Change.FoundGroup("shop", new StoreGroup(GROUP, "log", "a", 0, false), null));
        apply(new Change.TakeOver("shop", GROUP, "b", 3));

        assertThat(apply(new Change.TakeOver("shop", GROUP, "a", 2))).contains("newer leader");
        assertThat(apply(new Change.WriteFile("cistern.sink-copy.tables", "", "a", "shop")))
                .contains("taken over");
        assertThat(apply(new Change.WriteFile("cistern.sink-copy.tables", "", "b", "shop")))
                .isEmpty();
    }

    @Test
    void aGroupIsFoundedOnceAndEndsWithItsStoresMetadata() {
        StoreGroup other = new StoreGroup(UUID.randomUUID(), "other", "b", 0, false);
        apply(new Change.FoundGroup("shop", new StoreGroup(GROUP, "log", "a", 0, false), null));
        apply(new Change.FoundGroup("shop", other, null));
        apply(new Change.TakeOver("shop", GROUP, "a", 1));
        apply(new Change.FoundGroup("shop", other, GROUP));
        assertThat(state.group("shop").orElseThrow().id()).isEqualTo(GROUP);

        apply(new Change.WriteFile(CFG, null, "a", null));
        assertThat(state.stores()).hasSize(1);
        apply(new Change.WriteFile(STATE, null, "a", null));
        assertThat(apply(new Change.FoundGroup("shop", other, null))).contains("no settings");
        assertThat(state.stores()).isEmpty();
    }

    @Test
    void anImportLeavesOutEveryFileOfAStoreWhoseNameIsTaken() {
        apply(new Change.ImportFiles(Map.of(STATE, text("logId = x"), "cistern.store-crm.cfg", text("url = 2"))));

        assertThat(state.files()).containsOnlyKeys(CFG, "cistern.store-crm.cfg");
    }

    @Test
    void anEditIsSharedOnceItHasSettledAndNeverUndoesALaterChange() throws IOException {
        EtcMirror mirror = new EtcMirror(etc, name -> {});
        Files.writeString(etc.resolve(CFG), "url = 2");
        assertThat(mirror.findEdits(state.files())).isEmpty();
        Change edit = mirror.findEdits(state.files()).get(0);

        Map<String, String> before = Map.copyOf(state.files());
        apply(new Change.WriteFile(CFG, text("url = 3"), "b", null));
        mirror.apply(before, state.files());
        apply(edit);

        assertThat(state.files()).containsEntry(CFG, text("url = 3"));
        assertThat(etc.resolve(CFG)).hasContent("url = 3");
        assertThat(etc.resolve(CFG + ".replaced")).hasContent("url = 2");
    }

    @Test
    void aDeclaredFileIsNeverChangedAndIsSharedOnlyWhenItsDeclarationChanges() throws IOException {
        EtcMirror mirror = new EtcMirror(etc, name -> {});
        Path declared = Files.writeString(etc.resolve("mounted"), "url = 1");
        Files.createSymbolicLink(etc.resolve(CFG), declared);
        mirror.findEdits(state.files());
        Map<String, String> newer = Map.of(CFG, text("url = 2"));

        mirror.apply(state.files(), newer);
        mirror.findEdits(newer);
        assertThat(mirror.findEdits(newer)).isEmpty();
        assertThat(declared).hasContent("url = 1");

        Files.writeString(declared, "url = 3");
        mirror.findEdits(newer);
        assertThat(mirror.findEdits(newer)).containsExactly(new Change.EditFile(CFG, text("url = 3"), text("url = 2")));
    }

    @Test
    void onlyTheFirstMemberWithLogsFoundsAndOnlyIfNobodyHasACluster() {
        List<Member> all = List.of(new Member("a", "one:1"), new Member("b", "two:1"), new Member("c", "three:1"));
        Function<Member, MemberReport> empty =
                member -> new MemberReport(member, null, !member.name().equals("a"), -1, all, Map.of(), null);
        ClusterConfig b = new ClusterConfig(all.get(1), all, "");

        assertThat(all)
                .filteredOn(self -> Founding.isDue(
                        new ClusterConfig(self, all, ""), empty.apply(self).hasLogs(), empty.andThen(Optional::of)))
                .containsExactly(b.self());
        assertThat(Founding.isDue(
                        b, true, member -> Optional.of(empty.apply(member)).filter(report -> member != all.get(2))))
                .isFalse();
        assertThat(Founding.isDue(
                        b, true, member -> Optional.of(new MemberReport(member, GROUP, false, 1, all, Map.of(), null))))
                .isFalse();
    }

    /** Changes travel as JSON. */
    private String apply(Change change) {
        return Json.read(Json.write(change), Change.class).applyTo(state);
    }

    private static String text(String contents) {
        return SharedFiles.encode(contents.getBytes(UTF_8));
    }
}
