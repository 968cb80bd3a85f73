package dev.cistern.shell;

import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Resumes capture at a later source position. */
@Service
@Parsing(OptionsFirst.class)
@Command(
        scope = "cdc",
        name = "reposition",
        description = "Skips changes that capture cannot read, and stores a gap record")
public final class RepositionCommand extends StoreCommand {
    @Argument(
            index = 1,
            name = "to",
            description = "Where to resume: now, a time, a source position, or next to skip one transaction;"
                    + " by default the source's oldest log")
    private String target = "";

    @Override
    protected void run() throws InterruptedException {
        admin.reposition(name, target);
        printOutcome();
    }
}
