package dev.cistern.runtime.services;

import dev.cistern.api.CisternException;

/** The errors that name the bundle that a store, a sink or a request is waiting for, and how to start it. */
public final class MissingBundleErrors {
    private MissingBundleErrors() {}

    public static CisternException storage() {
        return bundle("storage", "cistern-storage-mvstore");
    }

    public static CisternException rows() {
        return bundle("rows bundle", "cistern-rows");
    }

    public static CisternException cluster() {
        return bundle("cluster bundle", "cistern-cluster");
    }

    public static CisternException filter() {
        return bundle("filter", "cistern-filter");
    }

    public static CisternException formats() {
        return bundle("formats bundle", "cistern-formats");
    }

    /** Other formats can be running, because a bundle registers its formats one by one, and plug-ins can add more. */
    public static CisternException format(String name, ServiceSet services) {
        return services.formatNames().isEmpty()
                ? formats()
                : CisternException.retry(
                        "No running bundle has the format " + name,
                        "Start its bundle, or use one of " + String.join(", ", services.formatNames()));
    }

    public static CisternException transactions() {
        return bundle("transaction manager", "cistern-transactions");
    }

    public static CisternException reader(String scheme, PluginCatalogue catalogue) {
        return catalogue
                .featureFor(scheme)
                .map(feature -> bundle("reader for " + scheme + "://", feature))
                .orElseGet(() -> CisternException.retry(
                        "No reader for " + scheme + ":// is known",
                        "Correct url, or install one; cdc:readers lists them"));
    }

    public static CisternException sink(String scheme, PluginCatalogue catalogue) {
        return catalogue
                .featureFor(scheme)
                .map(feature -> bundle("bundle for " + scheme + " sinks", feature))
                .orElseGet(() ->
                        CisternException.retry("No sink for " + scheme + ": is known", "Correct url, or install one"));
    }

    private static CisternException bundle(String what, String feature) {
        return CisternException.retry(
                "The " + what + " is not running",
                "Run feature:install " + feature + ", or start its bundle if it is installed");
    }
}
