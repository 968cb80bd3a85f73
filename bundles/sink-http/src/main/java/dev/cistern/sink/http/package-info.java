/** Posts a store's changes to a webhook, signed by the Standard Webhooks specification. */
@NullMarked
package dev.cistern.sink.http;

import org.jspecify.annotations.NullMarked;
