package dev.cistern.shell;

import dev.cistern.api.storage.VerificationResult;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Checks a log. */
@Service
@Parsing(OptionsFirst.class)
@Command(
        scope = "cdc",
        name = "verify",
        description = "Reads a store's log back from its files, and checks every checksum")
public final class VerifyCommand extends StoreCommand {
    @Override
    protected void run() {
        VerificationResult sound = admin.verify(name);
        print(
                sound,
                name + " is sound: " + Terminal.count(sound.records(), "record") + ", " + Terminal.size(sound.bytes())
                        + " in " + Terminal.count(sound.files(), "file"));
    }
}
