package dev.cistern.reader.postgres.publication;

import dev.cistern.api.settings.Setting;
import dev.cistern.reader.postgres.server.Names;
import dev.cistern.reader.postgres.server.Sql;
import java.util.List;
import java.util.stream.Stream;

/** The {@code publication} setting. */
@FunctionalInterface
public interface PublicationChoice {
    Setting<PublicationChoice> SETTING = new Setting<>(
            "publication",
            "tables",
            "tables publishes the matching ones, all publishes every table; or the names of an administrator's publications",
            PublicationChoice::parse);

    Publications on(Sql sql, Names names, int version);

    private static PublicationChoice parse(String text) {
        if (text.equalsIgnoreCase("tables")) {
            return TablePublications::new;
        }
        if (text.equalsIgnoreCase("all")) {
            return AllTablesPublication::new;
        }
        List<String> given = Stream.of(text.split(",", -1)).map(String::strip).toList();
        if (given.contains("")) {
            throw new IllegalArgumentException("tables, all, or names separated by commas");
        }
        return (sql, names, version) -> new GivenPublications(sql, given, version);
    }
}
