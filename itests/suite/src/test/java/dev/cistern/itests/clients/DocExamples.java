package dev.cistern.itests.clients;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Workspace;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;

/** The examples in the docs. */
final class DocExamples {
    private DocExamples() {}

    /** The fenced blocks of a language on a page, with the default port replaced by an installation's. */
    static List<String> examples(String page, String language, int port) {
        String text = Await.unchecked(() -> Files.readString(Workspace.root().resolve(page)));
        return Pattern.compile("(?s)```" + language + "\n(.*?)```")
                .matcher(text)
                .results()
                .map(block -> block.group(1).replace("localhost:8181", "127.0.0.1:" + port))
                .toList();
    }
}
