package dev.cistern.itests.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Workspace;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Extracts the examples from the manual, so that tests run them as they are printed. */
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

    /** Asserts that an output is exactly the {@code text} blocks of a page, in which an ellipsis stands for any text. */
    static void assertPrints(String page, String output) {
        // The shell omits this clause if a small snapshot has already ended.
        String expected = String.join("", examples(page, "text", 0)).replace(", and its snapshot has started", "…");
        assertThat(output)
                .matches(Pattern.compile("…")
                        .splitAsStream(expected)
                        .map(Pattern::quote)
                        .collect(Collectors.joining(".*")));
    }
}
