package dev.cistern.http;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** The roles that a route requires. The role {@code admin} is accepted by every route. */
enum Access {
    ANYONE,
    VIEWER,
    CONSUMER,
    VIEWER_OR_CONSUMER,
    ADMIN;

    /**
     * Returns the roles that grant access. The caller needs only one of them.
     *
     * @param store the store in the request's path, or empty if the route does not concern a store
     */
    List<String> acceptedRoles(String store) {
        List<String> accepted = new ArrayList<>(this == ANYONE ? List.of() : List.of("admin"));
        if (this == VIEWER || this == VIEWER_OR_CONSUMER) {
            accepted.add("viewer");
        }
        if (this == CONSUMER || this == VIEWER_OR_CONSUMER) {
            accepted.addAll(List.of("consumer", "consumer-" + store));
        }
        return accepted;
    }

    /** Throws a 403 problem unless the caller has an accepted role. */
    void check(Set<String> callerRoles, String store) {
        List<String> accepted = acceptedRoles(store);
        // Without a store, the per-store role is the bare prefix, and a consumer of any store is accepted.
        boolean consumerOfAnyStore =
                accepted.contains("consumer-") && callerRoles.stream().anyMatch(role -> role.startsWith("consumer-"));
        if (this != ANYONE && !consumerOfAnyStore && Collections.disjoint(callerRoles, accepted)) {
            throw new HttpProblem(
                    403,
                    "This needs the role " + String.join(" or ", accepted)
                            + ". An administrator assigns roles in etc/users.properties.");
        }
    }
}
