package dev.cistern.api.admin;

import dev.cistern.api.CisternException;

/** A change was based on settings that someone else has changed since. */
public final class StaleSettingsException extends CisternException {
    /** The subject is such as {@code the store shop}. */
    public StaleSettingsException(String subject) {
        super(
                Kind.CONFLICT,
                "The settings of " + subject + " have changed since they were read",
                "Read them again, and repeat the change");
    }
}
