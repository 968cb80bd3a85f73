package dev.cistern.itests.interfaces;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Workspace;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs the demo with its output in a pipe, as {@code ./run demo | tee log} does. */
@Tag("slow")
class DemoIT {
    @Test
    void theDemoStopsItsServersEvenAfterItsOutputPipeIsClosed() throws IOException {
        ProcessBuilder command =
                new ProcessBuilder(Workspace.root().resolve("itests/demo").toString());
        Process demo = Workspace.spawn(command.redirectErrorStream(true));
        try (BufferedReader output = demo.inputReader(UTF_8)) {
            assertThat(output.lines().anyMatch(line -> line.contains("\"op\":\"insert\"")))
                    .isTrue();
        }
        List<ProcessHandle> children = demo.descendants().toList();
        try {
            demo.toHandle().destroy();
            Await.until("the servers to stop", () -> children.stream().noneMatch(ProcessHandle::isAlive));
        } finally {
            children.forEach(ProcessHandle::destroyForcibly);
        }
    }

    @Test
    void theClusterDemoShowsATakeover() throws IOException {
        ProcessBuilder command =
                new ProcessBuilder(Workspace.root().resolve("itests/demo").toString(), "--cluster");
        Process demo = Workspace.spawn(command.redirectErrorStream(true));
        try (BufferedReader output = demo.inputReader(UTF_8)) {
            String shown =
                    output.lines().takeWhile(line -> !line.contains("FOLLOWER")).collect(Collectors.joining("\n"));
            assertThat(shown)
                    .containsSubsequence(
                            "\"op\":\"insert\"",
                            "Killing the member",
                            "has taken over",
                            "\"table\":\"orders\"",
                            "is back",
                            "Largest lag");
        } finally {
            Workspace.terminate(demo);
        }
    }
}
