/** Parses the log proxy's messages, and decodes their rows into records. */
@NullMarked
package dev.cistern.reader.oceanbase.decode;

import org.jspecify.annotations.NullMarked;
