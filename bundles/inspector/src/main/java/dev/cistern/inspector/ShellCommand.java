package dev.cistern.inspector;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.inspector.output.Output;
import dev.cistern.inspector.output.TextFormats;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.console.Candidate;
import org.apache.karaf.shell.api.console.Command;
import org.apache.karaf.shell.api.console.CommandLine;
import org.apache.karaf.shell.api.console.Completer;
import org.apache.karaf.shell.api.console.Parser;
import org.apache.karaf.shell.api.console.Session;
import org.apache.karaf.shell.api.console.Terminal;
import org.apache.karaf.shell.support.CommandException;
import org.apache.karaf.shell.support.completers.FileCompleter;
import org.apache.karaf.shell.support.completers.StringsCompleter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;

/** One of the inspector's commands in Karaf's shell. */
record ShellCommand(CommandSpec spec, FilterEngine filters) implements Command {
    @Override
    public String getScope() {
        return "binlog";
    }

    @Override
    public String getName() {
        return spec.name();
    }

    @Override
    public String getDescription() {
        return spec.usageMessage().description()[0];
    }

    @Override
    public @Nullable Parser getParser() {
        return null;
    }

    @Override
    public Completer getCompleter(boolean scoped) {
        List<String> names = scoped ? List.of(getName()) : List.of(getScope() + ":" + getName(), getName());
        return new Completer() {
            @Override
            public int complete(Session session, CommandLine line, List<String> candidates) {
                return completerAt(line, names).complete(session, line, candidates);
            }

            @Override
            public void completeCandidates(Session session, CommandLine line, List<Candidate> candidates) {
                completerAt(line, names).completeCandidates(session, line, candidates);
            }
        };
    }

    @Override
    public @Nullable Object execute(Session session, List<Object> arguments) throws CommandException {
        Terminal terminal = session.getTerminal();
        boolean interactive =
                terminal != null && !String.valueOf(terminal.getType()).startsWith("dumb");
        Output output =
                new Output(failingOnError(System.out, session.getConsole()), System.err, interactive, interactive);
        try {
            new Inspector(output, () -> filters, session.currentDir())
                    .run(Stream.concat(Stream.of(getName()), arguments.stream().map(String::valueOf))
                            .toArray(String[]::new));
        } catch (Output.ClosedException e) {
            return null;
        } catch (CisternException e) {
            // Ctrl-C interrupts the thread, and the failure that results is not worth reporting.
            if (!Thread.currentThread().isInterrupted()) {
                throw new CommandException(TextFormats.oneLine(String.valueOf(e.getMessage())));
            }
        }
        return null;
    }

    private Completer completerAt(CommandLine line, List<String> names) {
        if (line.getCursorArgumentIndex() <= 0) {
            return new StringsCompleter(names);
        }
        if (!names.contains(line.getArguments()[0])) {
            return new StringsCompleter();
        }
        return String.valueOf(line.getCursorArgument()).startsWith("-")
                ? new StringsCompleter(spec.optionsMap().keySet())
                : new FileCompleter();
    }

    /** PrintStream swallows write errors. This wrapper throws, so that a scan stops when its session has closed. */
    private static OutputStream failingOnError(PrintStream stream, PrintStream console) {
        return new FilterOutputStream(stream) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                stream.write(bytes, offset, length);
                if (stream.checkError() || console.checkError()) {
                    throw new IOException("the session is closed");
                }
            }
        };
    }
}
