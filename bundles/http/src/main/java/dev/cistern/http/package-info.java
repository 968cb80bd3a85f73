/** The HTTP API: a thin face on the administration service. */
@NullMarked
package dev.cistern.http;

import org.jspecify.annotations.NullMarked;
