package dev.cistern.itests.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Checks that programs written against the released Java API keep working. The file {@code released/api.txt} has the
 * released signatures of the documented packages, in the form that {@link #currentSignatures} produces.
 */
class ReleasedApiIT {
    /** Third-party readers implement these interfaces, so a new abstract method would break them. */
    private static final Set<String> IMPLEMENTED_BY_READERS =
            Set.of("ReaderProvider", "SourceReader", "Position", "Finisher", "TableReader", "TableScan");

    @Test
    void everyReleasedSignatureStillExists() throws IOException {
        List<String> released = Files.readAllLines(Workspace.resource("released/api.txt"));
        List<String> current = currentSignatures(released);

        assertThat(released.stream().map(ReleasedApiIT::withoutAbstract))
                .isSubsetOf(current.stream().map(ReleasedApiIT::withoutAbstract).toList());
        assertThat(current)
                .filteredOn(signature -> signature.contains(" abstract ")
                        && IMPLEMENTED_BY_READERS.contains(typeOf(signature).replaceAll(".*\\.", "")))
                .isNotEmpty()
                .isSubsetOf(released);
    }

    @Test
    void theReleasedExampleReaderStillCaptures() throws IOException {
        Installation cistern = Installation.shared();
        Path file = Files.writeString(Workspace.scratch("released-lines").resolve("app.log"), "first\nsecond\n");
        Path deployed = Files.copy(
                Workspace.resource("released/example-reader-lines-0.1.0.jar"),
                cistern.home().resolve("deploy/released-lines.jar"));
        try {
            Await.until("the reader to start", () -> hasLinesReader(cistern));
            try (StoreClient store = cistern.api().store("released").create(Map.of("url", "lines://" + file))) {
                store.awaitStatus(
                        "two lines", status -> status.get("nextOffset").asLong() == 6);
                assertThat(store.records("insert"))
                        .extracting(record -> record.at("/after/text").asText())
                        .containsExactly("first", "second");
            }
        } finally {
            Files.delete(deployed);
            Await.until("the reader to stop", () -> !hasLinesReader(cistern));
        }
    }

    private static boolean hasLinesReader(Installation cistern) {
        return cistern.api().send("GET", "/api/v1/readers", null).body().contains("lines://");
    }

    /** Returns one line for each public or protected member of the released types: the type, then the declaration. */
    private static List<String> currentSignatures(List<String> released) {
        String jars = Stream.of("api", "client", "support")
                .map(bundle -> Workspace.built("bundles/" + bundle, ".jar").toString())
                .collect(Collectors.joining(File.pathSeparator));
        List<String> signatures = new ArrayList<>();
        for (String type :
                released.stream().map(ReleasedApiIT::typeOf).distinct().toList()) {
            StringWriter text = new StringWriter();
            PrintWriter out = new PrintWriter(text);
            ToolProvider.findFirst("javap").orElseThrow().run(out, out, "-protected", "-cp", jars, type);
            text.toString()
                    .lines()
                    .filter(line -> line.startsWith(" "))
                    .forEach(line -> signatures.add(type + " " + line.strip().replaceAll("(final|synchronized) ", "")));
        }
        return signatures;
    }

    private static String typeOf(String signature) {
        return signature.substring(0, signature.indexOf(' '));
    }

    private static String withoutAbstract(String signature) {
        return signature.replaceAll("(abstract|default) ", "");
    }
}
