package dev.cistern.reader.postgres.schema.publication;

import dev.cistern.api.settings.Setting;
import dev.cistern.reader.postgres.connection.ObjectNames;
import dev.cistern.reader.postgres.connection.PostgresSession;
import java.util.List;
import java.util.stream.Stream;

/** The parsed {@code publication} setting, as a factory of the matching kind of {@link Publications}. */
@FunctionalInterface
public interface PublicationSetting {
    Setting<PublicationSetting> SETTING = new Setting<>(
            "publication",
            "tables",
            "What to publish: tables (the included ones), all (every table), or the names of an administrator's publications",
            PublicationSetting::parse);

    Publications create(PostgresSession session, ObjectNames names, int version);

    private static PublicationSetting parse(String text) {
        if (text.equalsIgnoreCase("tables")) {
            return TablePublications::new;
        }
        if (text.equalsIgnoreCase("all")) {
            return AllTablesPublication::new;
        }
        List<String> publicationNames =
                Stream.of(text.split(",", -1)).map(String::strip).toList();
        if (publicationNames.contains("")) {
            throw new IllegalArgumentException("tables, all, or names separated by commas");
        }
        return (session, names, version) -> new ExternalPublications(session, publicationNames, version);
    }
}
