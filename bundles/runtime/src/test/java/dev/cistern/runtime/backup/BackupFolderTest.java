package dev.cistern.runtime.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupFolderTest {
    @TempDir
    Path path;

    @Test
    void anUnfinishedBackupIsDiscardedAndOneThatWasMovingIntoPlaceIsCompleted() throws IOException {
        BackupFolder folder = new BackupFolder(path);
        write(folder.begin(), "first", "etc", "stores");
        folder.commit();
        write(folder.begin(), "unfinished", "etc");
        assertThat(folder.begin()).isEmptyDirectory();
        assertThat(path.resolve("etc/file")).hasContent("first");

        write(path, "second", "stores");
        write(path.resolve("ready"), "second", "etc");
        folder.begin();
        assertThat(path.resolve("etc/file")).hasContent("second");
        assertThat(path.resolve("stores/file")).hasContent("second");
        assertThat(path.resolve("ready")).doesNotExist();
    }

    @Test
    void aFolderWithOtherContentIsRefused() throws IOException {
        write(path, "an installation", "etc");
        assertThatThrownBy(new BackupFolder(path)::begin).hasMessageContaining("holds no backup");
        assertThat(path.resolve("etc/file")).exists();
    }

    private static void write(Path backup, String text, String... parts) throws IOException {
        for (String part : parts) {
            Files.writeString(Files.createDirectories(backup.resolve(part)).resolve("file"), text);
        }
    }
}
