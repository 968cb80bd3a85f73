package dev.cistern.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.cistern.api.CisternException;
import dev.cistern.api.LoginRefusedException;
import dev.cistern.api.admin.StaleSettingsException;
import dev.cistern.api.admin.StoreState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings as people type them, and the files that hold them. */
class StoreSettingsTest extends StoresFixture {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "retention.time = 7 days",
                "retention.time = 1h30m",
                "retention.size = 1.5GB",
                "retention.size = none",
                "Retention.Time = 1d"
            })
    void anUnambiguousSpellingIsAccepted(String line) throws IOException {
        editFile("url = test://host\n" + line);
        assertThat(awaitState(StoreState.RUNNING).warnings()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"test://host/db;user=cdc;password=hunter2", "test://host/db?user=cdc;password=hunter2"})
    void aPasswordInAUrlShowsNowhere(String url) throws IOException {
        editFile("url = " + url);
        assertThat(admin.status("s").toString()).doesNotContain("hunter2");
        assertThat(reader.connections.toString()).doesNotContain("hunter2");
    }

    @Test
    void aFileThatDoesNotParseIsRestrictedToItsOwner() throws IOException {
        editFile("password = hunter2\nno equals sign");
        awaitState(StoreState.FAILED);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(etc.resolve("cistern.store-s.cfg"))))
                .isEqualTo("rw-------");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"\"hunter2\" | quot", "hunter2 # the old one | comment"})
    void aRefusedLoginNamesWhatIsLikelyWrongWithThePassword(String typed, String cause) throws IOException {
        reader.faults.add(new LoginRefusedException("Access denied", "Correct the password"));
        editFile("url = test://host\npassword = " + typed);
        assertThat(awaitState(StoreState.FAILED).error()).contains(cause).doesNotContain("hunter2");
    }

    @Test
    void aMisnamedFileIsPointedOut() throws IOException {
        Files.writeString(etc.resolve("cistern.store-s.cfg.txt"), "url = test://host");
        pollFiles();
        assertThat(admin.stores().toString()).contains("Rename it to cistern.store-s.cfg");
    }

    @Test
    void aStaleChangeIsRefused() {
        createWithTransactions(1);
        String seen = admin.status("s").settingsVersion();
        admin.update("s", Map.of("speed", "2"), seen);
        assertThatThrownBy(() -> admin.createOrReplace("s", SETTINGS, seen)).isInstanceOf(StaleSettingsException.class);
        assertThat(admin.status("s").settings()).containsEntry("speed", "2");
    }

    @Test
    void compressionChangesWithoutANewConnection() {
        createWithTransactions(1);
        admin.update("s", Map.of("compression", "none"), null);
        awaitTransactions(2);
        assertThat(reader.connections).hasSize(1);
    }

    @Test
    void aFolderThatCannotBeListedDeletesNothing(@TempDir Path away) throws IOException {
        createWithTransactions(1);
        Files.writeString(etc.resolve("cistern.sink-k.cfg"), "store = s\nurl = none://host");
        IntStream.range(0, 3).forEach(i -> sinks.poll(Runnable::run));
        Files.move(etc, away.resolve("etc"));
        // A link to itself makes each listing fail, as running out of file descriptors does.
        Files.createSymbolicLink(etc, etc);
        for (int poll = 0; poll < 3; poll++) {
            catchThrowable(() -> stores.poll(Runnable::run));
            catchThrowable(() -> sinks.poll(Runnable::run));
        }
        Files.delete(etc);
        Files.move(away.resolve("etc"), etc);
        pollFiles();
        assertThat(etc.resolve("cistern.sink-k.cfg")).exists();
        assertThat(admin.sinks().list()).hasSize(1);
        awaitTransactions(2);
    }

    @Test
    void purgingACopyOfAStoresFilesLeavesTheOriginalsSlot() throws IOException {
        createWithTransactions(1);
        for (String kind : List.of(".state", ".cfg")) {
            Files.copy(etc.resolve("cistern.store-s" + kind), etc.resolve("cistern.store-twin" + kind));
        }
        pollFiles();
        admin.delete("twin", true);
        assertThat(reader.released).doesNotContain(admin.status("s").logId());
        awaitTransactions(2);
    }

    @Test
    void whatADeletedStoreLeftStaysListedUntilItIsGone() {
        createWithTransactions(1);
        admin.update("s", Map.of("url", "test://other"), null);
        await().until(() -> reader.connections.size() == 2 && admin.status("s").state() == StoreState.RUNNING);
        reader.releasing = () -> {
            throw CisternException.retry("The source is away", "Wait");
        };
        assertThat(admin.delete("s", true)).isNotEmpty();
        restart();
        assertThat(admin.status("s").warnings()).anyMatch(warning -> warning.contains("still there"));

        reader.releasing = () -> {};
        pollFiles();
        assertThat(reader.released).hasSize(2);
        assertThat(admin.stores()).isEmpty();
    }

    @Test
    void anUnresponsiveSourceBlocksNoOtherStore() {
        createWithTransactions(1);
        CompletableFuture<Void> requested = new CompletableFuture<>();
        CompletableFuture<Void> responded = new CompletableFuture<>();
        reader.releasing = () -> {
            requested.complete(null);
            responded.join();
        };
        CompletableFuture<?> deletion =
                CompletableFuture.runAsync(() -> admin.delete("s", true), task -> new Thread(task).start());
        requested.join();
        try {
            assertThat(CompletableFuture.runAsync(
                            () -> admin.create("other", SETTINGS), task -> new Thread(task).start()))
                    .succeedsWithin(Duration.ofMinutes(1));
        } finally {
            responded.complete(null);
        }
        deletion.join();
    }
}
