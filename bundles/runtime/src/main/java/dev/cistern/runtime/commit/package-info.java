/** The stages that every transaction passes through on its way into a store's log. */
@NullMarked
package dev.cistern.runtime.commit;

import org.jspecify.annotations.NullMarked;
