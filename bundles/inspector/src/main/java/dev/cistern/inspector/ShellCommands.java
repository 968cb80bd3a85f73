package dev.cistern.inspector;

import dev.cistern.api.filter.FilterEngine;
import dev.cistern.inspector.output.Output;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import org.apache.karaf.shell.api.console.Command;
import org.apache.karaf.shell.api.console.SessionFactory;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import picocli.CommandLine;

/**
 * Registers each inspector command in Karaf's shell as {@code binlog:NAME}. The commands parse their own arguments with
 * picocli, so they take the same options as {@code bin/binlog}.
 */
@Component(immediate = true)
public final class ShellCommands {
    private final SessionFactory sessions;
    private final List<Command> commands;

    @Activate
    public ShellCommands(@Reference SessionFactory sessions, @Reference FilterEngine filters) {
        this.sessions = sessions;
        Output unused = new Output(OutputStream.nullOutputStream(), System.err, false, false);
        CommandLine root = new Inspector(unused, () -> filters, Path.of("")).commandLine();
        commands = root.getSubcommands().values().stream()
                .<Command>map(command -> new ShellCommand(command.getCommandSpec(), filters))
                .toList();
        commands.forEach(sessions.getRegistry()::register);
    }

    @Deactivate
    void close() {
        commands.forEach(sessions.getRegistry()::unregister);
    }
}
