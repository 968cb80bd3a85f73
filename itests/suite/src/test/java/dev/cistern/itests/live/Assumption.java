package dev.cistern.itests.live;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Workspace;
import java.nio.file.Files;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Something that a reader takes for true of its server, with the steps that test it on a table of an id and a {@code val}.
 * The resource {@code live/assumptions.txt} lists them, and describes the steps.
 *
 * @param expected the text of {@code val} in the record of row 1; empty to compare every row with SELECT
 */
record Assumption(String name, String type, List<String> steps, Optional<String> expected) {
    static List<Assumption> of(Vendor vendor) {
        String file = Await.unchecked(() -> Files.readString(Workspace.resource("live/assumptions.txt")));
        return Stream.of(file.replaceAll("(?m)^#.*\\n", "").strip().split("\\n+(?=\\[)"))
                .filter(entry -> vendor.name().matches(entry.substring(1, entry.indexOf(']'))))
                .map(entry -> parse(
                        entry.substring(entry.indexOf(']') + 1)
                                .lines()
                                .map(String::strip)
                                .toList(),
                        vendor))
                .toList();
    }

    private static Assumption parse(List<String> lines, Vendor vendor) {
        String[] fields = lines.get(0).split(" +\\| +");
        if (lines.size() == 1) {
            return new Assumption(
                    "The type " + fields[0] + " has the value " + fields[2],
                    fields[0],
                    List.of("INSERT INTO $T VALUES (1, " + fields[1] + ")", "COMMIT"),
                    Optional.of(fields[2]));
        }
        return new Assumption(
                fields[0],
                fields[1].replace("$LOB", vendor.largeTextType),
                lines.stream()
                        .skip(1)
                        .flatMap(line -> Stream.of(line.split("; ")))
                        .toList(),
                Optional.empty());
    }
}
