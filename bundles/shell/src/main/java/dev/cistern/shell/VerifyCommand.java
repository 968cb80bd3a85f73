package dev.cistern.shell;

import dev.cistern.api.storage.VerificationResult;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Verifies a log's checksums. */
@Service
@Parsing(OptionsFirst.class)
@Command(scope = "cdc", name = "verify", description = "Reads a store's whole log from disk and verifies its checksums")
public final class VerifyCommand extends StoreCommand {
    @Override
    protected void run() {
        VerificationResult result = admin.verify(name);
        print(
                result,
                name + " is sound: " + Terminal.count(result.records(), "record") + ", " + Terminal.size(result.bytes())
                        + " in " + Terminal.count(result.files(), "file"));
    }
}
