package dev.cistern.itests.snapshots;

import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import java.util.stream.Stream;

/**
 * A shared server to run snapshot tests on. PostgreSQL, MySQL with GTIDs and MySQL without them each have a different
 * way to tell which transactions a read has seen.
 */
record SourceKind(String name, Database database) {
    static final String EACH = "dev.cistern.itests.snapshots.SourceKind#each";
    static final String EACH_KIND = "dev.cistern.itests.snapshots.SourceKind#eachKind";

    /** Returns MySQL with and without GTIDs, and PostgreSQL. A full run includes their other versions. */
    static Stream<SourceKind> each() {
        Stream<SourceKind> mySql = MySqlServer.versions().stream()
                .flatMap(version -> Stream.of(
                        new SourceKind(version, MySqlServer.plain(version).client()),
                        new SourceKind(
                                version + " with GTIDs",
                                MySqlServer.withGtids(version).client())));
        Stream<Integer> postgres = MySqlServer.versions().size() > 1 ? Stream.of(18, 15, 13) : Stream.of(18);
        return Stream.concat(
                mySql,
                postgres.map(version -> new SourceKind(
                        "postgres-" + version, PostgresServer.shared(version).client())));
    }

    static Stream<SourceKind> eachKind() {
        return Stream.of(
                new SourceKind("mysql", MySqlServer.plain().client()),
                new SourceKind("postgres", PostgresServer.shared(18).client()));
    }

    boolean isPostgres() {
        return database instanceof Postgres;
    }

    @Override
    public String toString() {
        return name;
    }
}
