package dev.cistern.shell;

import org.apache.karaf.shell.api.action.Argument;
import org.apache.karaf.shell.api.action.Command;
import org.apache.karaf.shell.api.action.Parsing;
import org.apache.karaf.shell.api.action.lifecycle.Service;

/** Removes a member from the cluster. */
@Service
@Parsing(OptionsFirst.class)
@Command(
        scope = "cdc",
        name = "cluster-remove",
        description = "Removes a member from the cluster; its stores move to the others")
public final class RemoveMemberCommand extends CdcCommand {
    @Argument(name = "member", description = "The member's name", required = true)
    private String member = "";

    @Override
    protected void run() {
        admin.cluster().remove(member);
        print(admin.cluster().status(), member + " is removed. Stop it once it leads no store.");
    }
}
