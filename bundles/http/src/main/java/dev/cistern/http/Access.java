package dev.cistern.http;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** Who may use a route. */
enum Access {
    ANYONE,
    VIEWER,
    CONSUMER,
    VIEWER_OR_CONSUMER,
    ADMIN;

    /** Any of these is enough. The store is empty for a route that concerns none. */
    List<String> roles(String store) {
        List<String> enough = new ArrayList<>(this == ANYONE ? List.of() : List.of("admin"));
        if (this == VIEWER || this == VIEWER_OR_CONSUMER) {
            enough.add("viewer");
        }
        if (this == CONSUMER || this == VIEWER_OR_CONSUMER) {
            enough.addAll(List.of("consumer", "consumer-" + store));
        }
        return enough;
    }

    void check(Set<String> held, String store) {
        List<String> enough = roles(store);
        boolean ofAnyStore =
                enough.contains("consumer-") && held.stream().anyMatch(role -> role.startsWith("consumer-"));
        if (this != ANYONE && !ofAnyStore && Collections.disjoint(held, enough)) {
            throw new HttpProblem(
                    403,
                    "This needs the role " + String.join(" or ", enough)
                            + ". An administrator gives roles in etc/users.properties.");
        }
    }
}
