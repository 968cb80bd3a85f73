package dev.cistern.storage.mvstore.io;

import dev.cistern.api.storage.DamagedLogException;
import java.nio.file.Path;

/**
 * A log file does not contain what was written to it. A file that cannot be opened, or that has a newer format, is
 * reported with another exception, so that a repair never replaces it.
 */
public final class CorruptFileException extends DamagedLogException {
    private final String finding;

    CorruptFileException(Path file, String cause) {
        super(
                "The log file " + file + " is damaged: " + cause,
                "Restore the store's folder from a backup, or run cdc:repair to keep the intact"
                        + " records and store a gap for the rest");
        finding = file.getFileName() + " was damaged: " + cause + ".";
    }

    /** Returns the description of the damage for a repair's report. */
    public String finding() {
        return finding;
    }
}
