/** The transaction manager. A transaction is a list of chunks, any of which may be in memory or in the spill file. */
@NullMarked
package dev.cistern.transactions;

import org.jspecify.annotations.NullMarked;
