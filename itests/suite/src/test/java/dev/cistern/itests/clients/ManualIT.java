package dev.cistern.itests.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Checks the manual's links, and follows its tutorial. */
class ManualIT {
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)#?([^)]*)\\)");

    @Test
    void everyLinkLeadsToAPageAndAHeading() throws IOException {
        List<Path> pages = new ArrayList<>();
        Stream.of("README.md", "CHANGELOG.md", "CONTRIBUTING.md")
                .map(Workspace.root()::resolve)
                .forEach(pages::add);
        try (Stream<Path> files = Files.walk(Workspace.root().resolve("docs"))) {
            files.filter(file -> file.toString().endsWith(".md")).forEach(pages::add);
        }
        List<String> broken = new ArrayList<>();
        for (Path page : pages) {
            LINK.matcher(Files.readString(page)).results().forEach(link -> {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target) || !(link.group(2).isEmpty() || hasHeading(target, link.group(2)))) {
                    broken.add(Workspace.root().relativize(page) + ": " + link.group());
                }
            });
        }
        assertThat(pages).hasSizeGreaterThan(20);
        assertThat(broken).isEmpty();
    }

    @Test
    @Tag("slow")
    void theTutorialPrintsWhatItShows() {
        String page = "docs/tutorial.md";
        int httpPort = Workspace.freePort();
        List<String> steps = DocExamples.examples(page, "sh", httpPort);
        // The first step installs and builds, which the test run has already done.
        String script = String.join("", steps.subList(1, steps.size()))
                .replace("13306", String.valueOf(Workspace.freePort()))
                .replace("15432", String.valueOf(Workspace.freePort()));
        ProcessBuilder shell =
                new ProcessBuilder("bash", "-e").directory(Workspace.root().toFile());
        shell.environment()
                .putAll(Map.of(
                        "TMPDIR", Workspace.scratch("tutorial").toString(),
                        "CISTERN_HTTP_PORT", String.valueOf(httpPort),
                        "CISTERN_SSH_PORT", String.valueOf(Workspace.freePort())));
        String stopOnFailure = "trap 'kill $mysql_pid $postgres_pid $(cat karaf.pid)' ERR\n";

        DocExamples.assertPrints(page, Workspace.run(shell, stopOnFailure + script + "wait\n"));
    }

    private static boolean hasHeading(Path page, String anchor) {
        return Await.unchecked(() -> Files.readAllLines(page)).stream()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("[^a-z0-9 -]", "")
                        .strip()
                        .replace(' ', '-'))
                .anyMatch(anchor::equals);
    }
}
