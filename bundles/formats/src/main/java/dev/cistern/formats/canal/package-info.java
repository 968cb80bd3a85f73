/** Canal's flat messages. */
@NullMarked
package dev.cistern.formats.canal;

import org.jspecify.annotations.NullMarked;
