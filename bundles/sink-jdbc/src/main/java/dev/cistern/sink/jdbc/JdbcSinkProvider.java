package dev.cistern.sink.jdbc;

import dev.cistern.api.CisternException;
import dev.cistern.api.LoginRefusedException;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.settings.Setting;
import dev.cistern.api.sink.CopyComparer;
import dev.cistern.api.sink.SinkContext;
import dev.cistern.api.sink.SinkProvider;
import dev.cistern.api.sink.SinkTarget;
import dev.cistern.api.sink.SinkWriter;
import dev.cistern.common.url.SourceUrl;
import dev.cistern.sink.jdbc.connection.TargetConnection;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.TargetPrivileges;
import dev.cistern.sink.jdbc.dialect.mysql.MySqlDialect;
import dev.cistern.sink.jdbc.dialect.postgres.PostgresDialect;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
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
        return List.of(JdbcKeys.SCHEMA, JdbcKeys.STOP_AT_ZERO_DATES, JdbcKeys.EXISTING_ROWS, CopyComparer.INTERVAL);
    }

    @Override
    public void validate(SinkTarget target) {
        dialectOf(target);
    }

    @Override
    public List<Prerequisite> check(SinkTarget target, String logId) {
        Dialect dialect = dialectOf(target);
        TargetPrivileges privileges = dialect.privileges();
        String user = dialect.address().user();
        TargetConnection connection = new TargetConnection(dialect);
        try (connection) {
            connection.open();
            List<String> missing = privileges.missing(connection, destination(target));
            return List.of(
                    Prerequisite.ok("Connection", "Logged in to " + dialect.address() + " as " + user),
                    Prerequisite.ok(
                                    "Privileges",
                                    user
                                            + (missing.isEmpty()
                                                    ? " may create and write the copy's tables"
                                                    : " lacks " + String.join(", ", missing)))
                            .orFail(
                                    missing.isEmpty(),
                                    "Grant them:",
                                    privileges.grants().toArray(String[]::new)));
        } catch (SQLException e) {
            CisternException failure = connection.errors().translate(e);
            Stream<String> account = Stream.concat(
                    Stream.of(privileges.createAccount()).filter(create -> failure instanceof LoginRefusedException),
                    privileges.grants().stream());
            return List.of(Prerequisite.failed(
                    "Connection",
                    failure,
                    account.filter(sql -> failure.kind() != CisternException.Kind.TRANSIENT)
                            .toArray(String[]::new)));
        } catch (CisternException e) {
            return List.of(Prerequisite.failed("Connection", e));
        }
    }

    @Override
    public boolean keepsCopy() {
        return true;
    }

    @Override
    public String destination(SinkTarget target) {
        return target.settings().find(JdbcKeys.SCHEMA).orElse(dialectOf(target).defaultNamespace());
    }

    @Override
    public SinkWriter create(SinkTarget target, SinkContext context) {
        return new JdbcWriter(target, dialectOf(target), context);
    }

    /** Chooses the dialect and validates the URL, without contacting the target. */
    private static Dialect dialectOf(SinkTarget target) {
        Optional<SourceUrl> url = SourceUrl.tryParse(target.url());
        return switch (url.map(SourceUrl::scheme).orElse("")) {
            case "postgresql", "postgres" -> new PostgresDialect(url.orElseThrow(), target);
            case "mysql", "mariadb" -> new MySqlDialect(url.orElseThrow(), target);
            default ->
                throw CisternException.invalid(
                        "The url does not name one server of PostgreSQL, MySQL or MariaDB",
                        "Write it like jdbc:postgresql://host:5432/database or jdbc:mysql://host:3306/database");
        };
    }
}
