package dev.cistern.api.format;

import org.osgi.annotation.versioning.ConsumerType;

/** The whiteboard service of an output format. */
@ConsumerType
public interface RecordFormat {
    /** What a consumer asks for, such as {@code json}. */
    String name();

    /** A renderer for one stream of one log. */
    RecordRenderer newRenderer(RecordOrigin origin);

    /** A renderer for one sink. */
    MessageRenderer newMessages(RecordOrigin origin);
}
