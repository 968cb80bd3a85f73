package dev.cistern.sink.jdbc;

import dev.cistern.api.settings.Setting;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.api.sink.SinkProvider;
import dev.cistern.api.sink.SinkTarget;
import dev.cistern.api.sink.SinkWriter;
import dev.cistern.sink.jdbc.dialect.Dialect;
import java.util.List;
import java.util.Set;
import org.osgi.service.component.annotations.Component;

/** Offers the JDBC sink to the runtime. */
@Component
public final class JdbcSinkProvider implements SinkProvider {
    @Override
    public String name() {
        return "jdbc";
    }

    @Override
    public String description() {
        return "A live copy in PostgreSQL or MySQL, exactly once";
    }

    @Override
    public String exampleUrl() {
        return "jdbc:postgresql://host:5432/database";
    }

    @Override
    public Set<String> schemes() {
        return Set.of("jdbc", "mariadb", "mysql", "postgres", "postgresql");
    }

    @Override
    public List<Setting<?>> settings() {
        return List.of(JdbcKeys.SCHEMA, JdbcKeys.STOP_AT_ZERO_DATES, JdbcKeys.EXISTING_ROWS);
    }

    @Override
    public void validate(SinkTarget target) {
        Dialect.of(target);
    }

    @Override
    public SinkWriter create(SinkTarget target, SinkContext context) {
        return new JdbcWriter(target, context);
    }
}
