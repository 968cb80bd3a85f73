/** The OceanBase reader's entry points: the provider, the check of a source, and one connection attempt. */
@NullMarked
package dev.cistern.reader.oceanbase;

import org.jspecify.annotations.NullMarked;
