package dev.cistern.http;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** Who may use a route. The role {@code admin} may use all. */
enum Access {
    ANYONE,
    VIEWER,
    CONSUMER,
    VIEWER_OR_CONSUMER,
    ADMIN;

    void check(Set<String> roles, String store) {
        List<String> enough = new ArrayList<>(List.of("admin"));
        if (this == VIEWER || this == VIEWER_OR_CONSUMER) {
            enough.add("viewer");
        }
        if (this == CONSUMER || this == VIEWER_OR_CONSUMER) {
            enough.addAll(List.of("consumer", "consumer-" + store));
        }
        if (this != ANYONE && Collections.disjoint(roles, enough)) {
            throw new HttpProblem(
                    403,
                    "This needs the role " + String.join(" or ", enough)
                            + ". An administrator gives roles in etc/users.properties.");
        }
    }
}
