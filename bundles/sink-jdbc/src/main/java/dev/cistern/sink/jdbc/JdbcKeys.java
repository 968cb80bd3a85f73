package dev.cistern.sink.jdbc;

import dev.cistern.api.settings.Setting;
import dev.cistern.sink.jdbc.tables.ExistingRows;

/** The JDBC sink's own settings. */
final class JdbcKeys {
    static final Setting<String> SCHEMA = Setting.text(
            "schema",
            null,
            "The target's schema or database, where * stands for the source's; by default * in PostgreSQL, and the url's database in MySQL");
    static final Setting<Boolean> STOP_AT_ZERO_DATES = Setting.choice(
            "zero.dates", "What to do with a zero date that the target cannot store: stop or null", "stop", "null");

    static final Setting<ExistingRows> EXISTING_ROWS = new Setting<>(
            "existing.rows",
            "stop",
            "What a snapshot, truncation or drop does to the rows of a table that the sink did not create: stop, keep or delete",
            ExistingRows::parse);

    private JdbcKeys() {}
}
