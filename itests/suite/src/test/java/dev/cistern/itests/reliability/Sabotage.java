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
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * Deliberate bugs that prove that {@link Torture} can fail. Each is a text replacement in one class of the storage bundle, compiled into a throwaway installation.
 */
enum Sabotage {
    NO_SYNC(Fault.POWER_CUT, "SegmentFile", "store.sync();", ""),
    POSITION_APART(
            Fault.KILL,
            "ActiveSegmentWriter",
            "file.commit(next);",
            "file.commit(next.at(checkpoint.position() == null ? position : checkpoint.position()));"
                    + " java.util.concurrent.locks.LockSupport.parkNanos(10_000_000); file.commit(next);"),

    /** The leader shows a batch to its consumers before any other member has it. */
    PUBLISH_BEFORE_MAJORITY(
            ClusterFault.ISOLATE_IN_SNAPSHOT,
            "ChangeSender",
            "leader.accept(encode(batch));",
            "segmentWriter.store(batch); leader.accept(encode(batch));");

    private final Enum<?> exposedBy;
    private final String className;
    private final String originalCode;
    private final String faultyCode;

    Sabotage(Enum<?> exposedBy, String className, String originalCode, String faultyCode) {
        this.exposedBy = exposedBy;
        this.className = className;
        this.originalCode = originalCode;
        this.faultyCode = faultyCode;
    }

    /**
     * Runs faults against the sabotaged installation, and returns the message of the check that failed. Throws if every
     * check passed, or if the run only timed out.
     */
    String expose(long seed) throws Exception {
        Consumer<Path> patch = home -> Await.unchecked(() -> patchBundle(home));
        if (exposedBy instanceof ClusterFault fault) {
            try (ClusterEnvironment environment = new ClusterEnvironment("sabotage", seed, patch)) {
                return failureOf(() -> ClusterTorture.injectAll(environment, Collections.nCopies(15, fault), seed));
            }
        }
        try (FaultEnvironment environment = new FaultEnvironment("sabotage", seed, patch)) {
            return failureOf(() -> Torture.injectAll(environment, Collections.nCopies(15, (Fault) exposedBy), seed));
        }
    }

    private String failureOf(Runnable faults) {
        try {
            faults.run();
        } catch (Await.TimeoutError timeout) {
            throw new AssertionError(this + " was not caught by a check of the data", timeout);
        } catch (AssertionError caught) {
            return caught.getMessage();
        }
        throw new AssertionError(this + " went unnoticed");
    }

    private Path patchBundle(Path home) throws IOException {
        Path sources = Workspace.root().resolve("bundles/storage-mvstore/src/main/java");
        Path sourceFile = findSourceFile(sources);
        String source = Files.readString(sourceFile);
        if (!source.contains(originalCode)) {
            throw new IllegalStateException(className + " no longer holds " + originalCode);
        }
        Path build = Workspace.scratch("sabotage-build");
        Path changed =
                Files.writeString(build.resolve(sourceFile.getFileName()), source.replace(originalCode, faultyCode));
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
        try (FileSystem jar = FileSystems.newFileSystem(bundle);
                Stream<Path> compiled = Files.walk(build)) {
            for (Path file :
                    compiled.filter(path -> path.toString().endsWith(".class")).toList()) {
                Files.copy(file, jar.getPath(build.relativize(file).toString()), StandardCopyOption.REPLACE_EXISTING);
            }
        }
        return bundle;
    }

    private Path findSourceFile(Path sources) throws IOException {
        try (Stream<Path> files = Files.walk(sources)) {
            return files.filter(file -> file.endsWith(className + ".java"))
                    .findAny()
                    .orElseThrow(() -> new IllegalStateException("There is no class " + className + " in " + sources));
        }
    }
}
