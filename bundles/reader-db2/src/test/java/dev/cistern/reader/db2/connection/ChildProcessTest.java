package dev.cistern.reader.db2.connection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.common.files.Folders;
import dev.cistern.reader.db2.connection.child.LogReaderProcess;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ChildProcessTest {
    /** The class files are named by text, so the compiler does not notice a renamed or added class. */
    @Test
    void everyClassOfTheChildIsCopied() throws IOException, URISyntaxException {
        Path folder = Path.of(LogReaderProcess.class
                        .getResource("LogReaderProcess.class")
                        .toURI())
                .getParent();
        assertThat(Folders.listNames(folder))
                .filteredOn(name -> !name.equals("package-info.class"))
                .map(name -> LogReaderProcess.class.getPackageName().replace('.', '/') + "/" + name)
                .containsExactlyInAnyOrderElementsOf(ChildProcess.CLASS_FILES);
    }
}
