package dev.cistern.reader.oceanbase.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.common.files.LocalFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The program that runs libobcdc. Its source is in this bundle, and the user compiles it against the library's own headers.
 *
 * @param folder holds the source and the compiled programs
 */
record LibraryProgram(Path library, Path folder) {
    private static final String SOURCE = "obcdc-reader.cpp";

    /** Returns the compiled program, or fails if there is none. */
    Path require() {
        if (!Files.isRegularFile(library)) {
            throw CisternException.retry(
                    "The library " + library + " is missing",
                    "Install the package oceanbase-cdc of the server's version, or correct library");
        }
        if (buildCommand().isPresent()) {
            throw CisternException.retry(
                    "The program that runs libobcdc has not been built",
                    "Run the command that cdc:check prints, on Cistern's machine; no restart is needed");
        }
        return program();
    }

    /** If the program is yet to be built, writes its source and returns the shell command that compiles it. */
    Optional<String> buildCommand() {
        if (!Files.isRegularFile(library) || Files.isExecutable(program())) {
            return Optional.empty();
        }
        try {
            Files.writeString(Files.createDirectories(folder).resolve(SOURCE), source());
            return Optional.of(command(library.toRealPath(), program()));
        } catch (IOException e) {
            throw LocalFiles.unusable(folder, e);
        }
    }

    /** The name changes with the source and with the library, so an upgrade of either asks for a new build. */
    private Path program() {
        try {
            String version = library.toRealPath() + " " + Files.size(library) + " " + source();
            return folder.resolve("obcdc-reader-"
                    + UUID.nameUUIDFromBytes(version.getBytes(UTF_8)).toString().substring(0, 8));
        } catch (IOException e) {
            throw LocalFiles.unusable(library, e);
        }
    }

    private static String source() throws IOException {
        try (InputStream in = requireNonNull(LibraryProgram.class.getResourceAsStream("/" + SOURCE))) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    /** The vendor's package has the headers in {@code include}, beside the library's folder. */
    private String command(Path real, Path program) {
        Path include = real.resolveSibling("../include").normalize();
        return Stream.of(
                        "c++",
                        "-std=c++11",
                        "-O2",
                        "-pthread",
                        "-I" + include,
                        "-I" + include.resolve("libobcdc"),
                        folder.resolve(SOURCE).toString(),
                        real.toString(),
                        "-Wl,-rpath," + real.getParent(),
                        "-o",
                        program.toString())
                .map(word -> word.matches("[\\w+=,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" "));
    }
}
