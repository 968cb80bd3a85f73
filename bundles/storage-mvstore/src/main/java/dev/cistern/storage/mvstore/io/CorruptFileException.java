package dev.cistern.storage.mvstore.io;

import dev.cistern.api.CisternException;
import java.nio.file.Path;

/** A file does not hold what was written to it. A file that cannot be opened, or is of a later format, is not damaged. */
public final class CorruptFileException extends CisternException {
    private final String finding;

    CorruptFileException(Path file, String how) {
        super(
                Kind.FATAL,
                "The log file " + file + " is damaged: " + how,
                "Restore the store's folder from a backup, or run cdc:repair to keep what is sound and go on after a gap");
        finding = file.getFileName() + " was damaged: " + how + ".";
    }

    /** How a repair reports it. */
    public String finding() {
        return finding;
    }
}
