package dev.cistern.inspector;

import dev.cistern.api.filter.FilterEngine;
import dev.cistern.inspector.output.Output;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.karaf.shell.api.console.Command;
import org.apache.karaf.shell.api.console.SessionFactory;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/**
 * Registers each inspector command in Karaf's shell as {@code binlog:NAME}. The commands parse their own arguments with
 * picocli, so they take the same options as {@code bin/binlog}.
 */
@Component(immediate = true)
public final class ShellCommands {
    private final SessionFactory sessions;
    private final List<Command> commands = new ArrayList<>();

    @Activate
    public ShellCommands(@Reference SessionFactory sessions, @Reference FilterEngine filters) {
        this.sessions = sessions;
        Output unused = new Output(OutputStream.nullOutputStream(), System.err);
        new Inspector(unused, () -> filters, Path.of(""))
                .commandLine()
                .getSubcommands()
                .values()
                .forEach(command -> commands.add(new ShellCommand(command.getCommandSpec(), filters)));
        commands.forEach(sessions.getRegistry()::register);
    }

    @Deactivate
    void close() {
        commands.forEach(sessions.getRegistry()::unregister);
    }
}
