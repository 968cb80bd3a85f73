package dev.cistern.reader.db2;

import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.reader.Survey;
import dev.cistern.api.settings.Setting;
import dev.cistern.reader.db2.connection.Db2Endpoint;
import dev.cistern.reader.db2.position.Db2StartResolver;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.osgi.service.component.annotations.Component;

/** Offers the Db2 reader to the runtime. */
@Component
public final class Db2ReaderProvider implements ReaderProvider {
    static final Setting<Duration> POLL_INTERVAL =
            Setting.duration("poll.interval", "200ms", "The pause between two reads at the end of the log");

    @Override
    public String name() {
        return "db2";
    }

    @Override
    public String description() {
        return "Db2 LUW, through db2ReadLog; not run against a live server";
    }

    @Override
    public Set<String> schemes() {
        return Set.of("db2");
    }

    @Override
    public String exampleUrl() {
        return "db2://localhost:50000/database";
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(Db2Endpoint.LIBRARY, Db2Endpoint.DRIVER_FOLDER, Db2Endpoint.ALIAS, POLL_INTERVAL);
    }

    @Override
    public void validate(Source source) {
        // The constructor validates the connection settings.
        new Db2Endpoint(source);
        Db2StartResolver.parse(source.start());
    }

    @Override
    public Survey survey(Source source, Predicate<TableId> included, String logId) {
        return Db2Survey.run(source, included);
    }

    @Override
    public void validateReposition(String target) {
        Db2StartResolver.parse(target);
    }

    @Override
    public boolean hasSnapshots(Source source) {
        return true;
    }

    @Override
    public SourceReader create(Source source, Capture capture) {
        return new Db2Reader(source, capture);
    }
}
