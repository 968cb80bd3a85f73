package dev.cistern.itests.reliability;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Workspace;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Mistakes that the faults must expose. Each is compiled into the storage bundle of one throwaway installation. */
enum Sabotage {
    NO_SYNC(Fault.POWER_CUT, "segment/SegmentFile", "store.sync();", ""),
    POSITION_APART(
            Fault.KILL,
            "write/ActiveSegmentWriter",
            "file.commit(next);",
            "file.commit(next.at(checkpoint.position() == null ? position : checkpoint.position()));"
                    + " java.util.concurrent.locks.LockSupport.parkNanos(10_000_000); file.commit(next);");

    private static final String PACKAGE = "dev/cistern/storage/mvstore/";

    private final Fault exposedBy;
    private final String type;
    private final String right;
    private final String wrong;

    Sabotage(Fault exposedBy, String type, String right, String wrong) {
        this.exposedBy = exposedBy;
        this.type = type;
        this.right = right;
        this.wrong = wrong;
    }

    /** Returns how the run caught it, and fails if it did not. */
    String expose(long seed) throws Exception {
        try (FaultEnvironment rig =
                new FaultEnvironment("sabotage", seed, home -> Await.unchecked(() -> plant(home)))) {
            try {
                Torture.strike(rig, Collections.nCopies(15, exposedBy), seed);
            } catch (AssertionError caught) {
                return caught.getMessage();
            }
        }
        throw new AssertionError(this + " went unnoticed");
    }

    private Path plant(Path home) throws IOException {
        Path module = Workspace.root().resolve("bundles/storage-mvstore");
        String source = Files.readString(module.resolve("src/main/java/" + PACKAGE + type + ".java"));
        if (!source.contains(right)) {
            throw new IllegalStateException(type + " no longer holds " + right);
        }
        Path build = Workspace.scratch("sabotage-build");
        Path changed = Files.writeString(build.resolve(type.split("/")[1] + ".java"), source.replace(right, wrong));
        List<Path> jars;
        try (Stream<Path> files = Files.walk(home.resolve("system"))) {
            jars = files.filter(file -> file.toString().endsWith(".jar")).toList();
        }
        String classPath = Stream.concat(
                        jars.stream().map(Path::toString), Stream.of(System.getProperty("java.class.path")))
                .collect(Collectors.joining(File.pathSeparator));
        String[] arguments = {"-proc:none", "-nowarn", "-cp", classPath, "-d", build.toString(), changed.toString()};
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments) != 0) {
            throw new IllegalStateException(this + " does not compile");
        }
        Path bundle = jars.stream()
                .filter(jar -> jar.getFileName().toString().startsWith("cistern-storage-mvstore"))
                .findFirst()
                .orElseThrow();
        String entry = PACKAGE + type + ".class";
        try (FileSystem jar = FileSystems.newFileSystem(bundle)) {
            Files.copy(build.resolve(entry), jar.getPath(entry), StandardCopyOption.REPLACE_EXISTING);
        }
        return bundle;
    }
}
