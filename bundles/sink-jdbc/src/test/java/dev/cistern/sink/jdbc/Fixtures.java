package dev.cistern.sink.jdbc;

import dev.cistern.api.settings.Settings;
import dev.cistern.api.sink.SinkTarget;
import dev.cistern.common.url.SourceUrl;
import dev.cistern.sink.jdbc.dialect.Dialect;
import dev.cistern.sink.jdbc.dialect.postgres.PostgresDialect;
import java.util.Map;

/** A dialect for tests that need only its types and quoting. Nothing connects to its URL. */
public final class Fixtures {
    private static final String URL = "postgresql://target.invalid/reports";

    public static final Dialect POSTGRES = new PostgresDialect(
            SourceUrl.parse(URL), new SinkTarget("copy", URL, "copier", "", "", new Settings(Map.of())));

    private Fixtures() {}
}
