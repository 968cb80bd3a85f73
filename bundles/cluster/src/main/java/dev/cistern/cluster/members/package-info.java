/** Who the members are, what they can ask of each other, and what each last reported. Nothing here decides what is committed. */
@NullMarked
package dev.cistern.cluster.members;

import org.jspecify.annotations.NullMarked;
