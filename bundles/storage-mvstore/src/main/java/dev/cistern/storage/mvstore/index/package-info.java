/** The search index: files beside the segments that say which parts of the log a search can skip. It is built in the background, and can be deleted at any time. */
@NullMarked
package dev.cistern.storage.mvstore.index;

import org.jspecify.annotations.NullMarked;
