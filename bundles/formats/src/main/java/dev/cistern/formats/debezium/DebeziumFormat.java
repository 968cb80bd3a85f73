package dev.cistern.formats.debezium;

import dev.cistern.api.format.MessageRenderer;
import dev.cistern.api.format.RecordFormat;
import dev.cistern.api.format.RecordOrigin;
import dev.cistern.api.format.RecordRenderer;
import dev.cistern.formats.MessageLines;
import org.osgi.service.component.annotations.Component;

/** Debezium's messages, in one of three profiles. */
public abstract class DebeziumFormat implements RecordFormat {
    /** Messages as Connect's JSON converter writes them with {@code schemas.enable=false}. */
    @Component(service = RecordFormat.class)
    public static final class Plain extends DebeziumFormat {
        public Plain() {
            super("debezium-json", Profile.PLAIN);
        }
    }

    /** Messages with a schema and a payload, as Connect's JSON converter writes them by default. */
    @Component(service = RecordFormat.class)
    public static final class WithSchema extends DebeziumFormat {
        public WithSchema() {
            super("debezium-json-schema", Profile.WITH_SCHEMA);
        }
    }

    /**
     * Messages for Flink. Values are readable without a schema, because Flink ignores schemas. Partial row images are
     * refused, because Flink treats every image as complete.
     */
    @Component(service = RecordFormat.class)
    public static final class ForFlink extends DebeziumFormat {
        public ForFlink() {
            super("debezium-json-readable", Profile.READABLE);
        }
    }

    enum Profile {
        PLAIN,
        WITH_SCHEMA,
        READABLE
    }

    private final String name;
    private final Profile profile;

    private DebeziumFormat(String name, Profile profile) {
        this.name = name;
        this.profile = profile;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public RecordRenderer newRenderer(RecordOrigin origin) {
        return new MessageLines(newMessageRenderer(origin));
    }

    @Override
    public MessageRenderer newMessageRenderer(RecordOrigin origin) {
        return new DebeziumMessages(origin, profile);
    }
}
