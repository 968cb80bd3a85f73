package dev.cistern.reader.mysql;

import dev.cistern.api.reader.Capture;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.SourceReader;
import dev.cistern.api.settings.Setting;
import dev.cistern.reader.mysql.server.Endpoint;
import java.util.List;
import java.util.Set;
import org.osgi.service.component.annotations.Component;

/** Offers the MySQL reader to the runtime. */
@Component
public final class MySqlReaderProvider implements ReaderProvider {
    static final Setting<Long> SERVER_ID = Setting.number(
            "server.id",
            1,
            0xFFFF_FFFFL,
            "The id with which the store joins as a replica; by default made from the log's id");

    @Override
    public String name() {
        return "mysql";
    }

    @Override
    public String description() {
        return "MySQL, from its row-format binlog";
    }

    @Override
    public Set<String> schemes() {
        return Set.of("mysql");
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(SERVER_ID);
    }

    @Override
    public void validate(Source source) {
        Endpoint.of(source);
        Start.parse(source.start());
    }

    @Override
    public SourceReader create(Source source, Capture capture) {
        return new MySqlReader(source, capture);
    }
}
