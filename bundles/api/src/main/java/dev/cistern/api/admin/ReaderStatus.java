package dev.cistern.api.admin;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A reader that is installed or could be.
 *
 * @param feature the Karaf feature that installs it; null if none is known
 */
public record ReaderStatus(
        String name,
        List<String> schemes,
        boolean installed,
        @Nullable String feature,
        String description) {}
