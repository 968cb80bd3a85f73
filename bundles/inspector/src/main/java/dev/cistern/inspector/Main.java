package dev.cistern.inspector;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.inspector.output.Output;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ServiceLoader;
import java.util.Set;

/** The entry point of {@code bin/binlog}. The exit code is 1 for a failure, and 2 for a wrong command line. */
public final class Main {
    /** S_IFMT, the bits of a Unix file mode that give the file's type. */
    private static final int FILE_TYPE = 0xF000;

    private static final Set<Integer> PIPE_OR_SOCKET = Set.of(0x1000, 0xC000);

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(run(arguments));
    }

    private static int run(String[] arguments) {
        // Java cannot tell which of its streams are terminals, so the launcher script passes that in.
        String terminals = System.getProperty("binlog.terminals", "");
        PrintStream stderr = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
        Output output = new Output(
                new FileOutputStream(FileDescriptor.out), stderr, terminals.contains("out"), terminals.contains("err"));
        try {
            FilterEngine filters =
                    ServiceLoader.load(FilterEngine.class).findFirst().orElseThrow();
            new Inspector(output, () -> filters, Path.of("")).run(arguments);
            return 0;
        } catch (Output.ClosedException e) {
            if (writesToPipe()) {
                return 0;
            }
            output.note("Cannot write the output: " + CisternException.rootOf(e).getMessage());
            return 1;
        } catch (CisternException e) {
            output.note(String.valueOf(e.getMessage()));
            return e.kind() == CisternException.Kind.INVALID ? 2 : 1;
        } catch (OutOfMemoryError e) {
            output.note("The heap is too small for these files. Raise JAVA_MAX_MEM.");
            return 1;
        }
    }

    /**
     * A write error on a pipe means that the reader, such as head, has exited. Unlike a full disk, that is no failure.
     */
    private static boolean writesToPipe() {
        try {
            return PIPE_OR_SOCKET.contains(
                    (Integer) Files.getAttribute(Path.of("/dev/stdout"), "unix:mode") & FILE_TYPE);
        } catch (IOException e) {
            return false;
        }
    }
}
