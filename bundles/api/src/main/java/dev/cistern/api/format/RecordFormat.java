package dev.cistern.api.format;

import org.osgi.annotation.versioning.ConsumerType;

/** An output format, registered as an OSGi whiteboard service. Any thread may call it. */
@ConsumerType
public interface RecordFormat {
    /** Returns the name by which consumers and sinks select this format, such as {@code json}. */
    String name();

    /** Creates a line renderer for one consumer's stream of one log. */
    RecordRenderer newRenderer(RecordOrigin origin);

    /** Returns whether consumers of this format are told only of the gaps for which no snapshot has been requested, as sinks are. */
    default boolean omitsRepairedGaps() {
        return false;
    }

    /** Creates a message renderer for one sink. */
    MessageRenderer newMessageRenderer(RecordOrigin origin);
}
