package dev.cistern.api.admin;

import dev.cistern.api.CisternException;

/** An update was based on a version of the settings that someone else has since changed. */
public final class StaleSettingsException extends CisternException {
    /**
     * Creates the failure.
     *
     * @param subject the owner of the settings, such as {@code the store shop}
     */
    public StaleSettingsException(String subject) {
        this(
                "The settings of " + subject + " have changed since they were read",
                "Read them again, and repeat the change");
    }

    public StaleSettingsException(String reason, String remedy) {
        super(Kind.CONFLICT, reason, remedy);
    }
}
