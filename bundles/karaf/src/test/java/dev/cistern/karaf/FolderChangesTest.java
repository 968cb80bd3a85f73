package dev.cistern.karaf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderChangesTest {
    @TempDir
    Path folder;

    @Test
    void eachWriteIsReportedAndAQuietFolderIsNot() throws IOException {
        try (FolderChanges changes = new FolderChanges(folder)) {
            assertThat(changes.poll()).isFalse();
            for (String text : List.of("created", "rewritten in place")) {
                Files.writeString(folder.resolve("users.properties"), text);
                await().atMost(Duration.ofMinutes(1)).until(changes::poll);
                await().until(() -> !changes.poll());
            }
        }
    }

    @Test
    void aFolderThatCannotBeWatchedAlwaysCountsAsChanged() throws IOException {
        try (FolderChanges changes = new FolderChanges(folder.resolve("missing"))) {
            assertThat(changes.poll()).isTrue();
            assertThat(changes.poll()).isTrue();
        }
    }
}
