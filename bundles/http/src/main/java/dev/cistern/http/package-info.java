/** The HTTP API. It authenticates and parses requests, and delegates to the administration service. */
@NullMarked
package dev.cistern.http;

import org.jspecify.annotations.NullMarked;
