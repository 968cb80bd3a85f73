package dev.cistern.runtime.store;

import dev.cistern.api.CisternException;

/** Says which bundle a store or a request waits for, and how to bring it back. */
public final class Missing {
    private Missing() {}

    public static CisternException storage() {
        return bundle("storage", "cistern-storage-mvstore");
    }

    public static CisternException filter() {
        return bundle("filter", "cistern-filter");
    }

    public static CisternException formats() {
        return bundle("formats bundle", "cistern-formats");
    }

    static CisternException transactions() {
        return bundle("transaction manager", "cistern-transactions");
    }

    static CisternException reader(String scheme, ReaderCatalogue catalogue) {
        return catalogue
                .featureFor(scheme)
                .map(feature -> bundle("reader for " + scheme + "://", feature))
                .orElseGet(() -> CisternException.retry(
                        "No reader for " + scheme + ":// is known",
                        "Correct url, or install one; cdc:readers lists them"));
    }

    private static CisternException bundle(String what, String feature) {
        return CisternException.retry(
                "The " + what + " is not running",
                "Run feature:install " + feature + ", or start its bundle if it is installed");
    }
}
