package dev.cistern.itests.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Database;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.Replica;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test an empty namespace in one source, a store for it, and ways to make a mistake and to undo it. */
abstract class UndoFixture {
    static final String NAMESPACE = "undone";

    final Database source;
    final Map<String, String> settings;
    final StoreClient store = Installation.shared().api().store(NAMESPACE);

    private final BiConsumer<String, Path> client;
    private final Path folder = Workspace.scratch("undo");

    /** Scripts are run by the given client, which is the server's own. */
    UndoFixture(Database source, BiConsumer<String, Path> client) {
        this.source = source;
        this.client = client;
        settings = source.storeSettings(NAMESPACE);
        settings.put("keep", "all");
    }

    @BeforeEach
    void emptyNamespace() {
        source.recreate(NAMESPACE);
        Replica.createMarkerTable(source, NAMESPACE);
    }

    @AfterEach
    void purge() {
        store.close();
        source.recreate(NAMESPACE);
    }

    String useNamespace() {
        return (source instanceof Postgres ? "SET search_path = " : "USE ") + NAMESPACE;
    }

    void sql(String... statements) {
        source.execute(
                Stream.concat(Stream.of(useNamespace()), Stream.of(statements)).toArray(String[]::new));
    }

    void start() {
        store.create(settings);
        if (settings.containsKey("keep")) {
            int tables = source.tables(NAMESPACE).size();
            store.awaitStatus(
                    "the kept rows",
                    status -> status.at("/keptRows/completeTables").asInt() == tables);
        }
    }

    /** Waits for the store to catch up, and returns the end of its log. */
    long end() {
        store.awaitMarker(source, NAMESPACE);
        return store.nextOffset();
    }

    /** Runs statements in one transaction, and returns its id. */
    String transaction(String... statements) {
        sql(Stream.of(List.of("BEGIN"), List.of(statements), List.of("COMMIT"))
                .flatMap(List::stream)
                .toArray(String[]::new));
        end();
        return store.get("/records?order=desc&limit=1&op=insert,update,delete&exclude=*." + Replica.MARKER_TABLE)
                .ok()
                .lines()
                .get(0)
                .get("tx")
                .asText();
    }

    Api.Response undo(String query) {
        end();
        return store.get("/undo?" + query + (query.contains("exclude=") ? "" : "&exclude=*." + Replica.MARKER_TABLE));
    }

    void run(String script) {
        runFile(Await.unchecked(() -> Files.writeString(folder.resolve("undo.sql"), script)));
    }

    void runFile(Path script) {
        client.accept(NAMESPACE, script);
    }

    /** Undoes everything that the work does, and checks that SELECT then equals what it was. */
    void assertUndoes(Runnable work) {
        Map<String, List<String>> before = contents();
        long from = end();
        work.run();
        if (!contents().equals(before)) {
            String script = undo("from=" + from).ok().body();
            assertThat(script).doesNotContain("CONFLICT");
            run(script);
            assertThat(contents()).isEqualTo(before);
        }
    }

    Map<String, List<String>> contents() {
        return source.tables(NAMESPACE).stream()
                .filter(table -> !table.equals(Replica.MARKER_TABLE))
                .collect(Collectors.toMap(table -> table, this::rowsOf));
    }

    List<String> rowsOf(String table) {
        return source.select(NAMESPACE, table).stream()
                .map(row -> new TreeMap<>(row).toString())
                .sorted()
                .toList();
    }

    /** Runs statements of which the server may refuse any for a constraint. */
    void tryEach(Stream<String> statements) {
        Await.unchecked(() -> {
            try (Connection connection = source.connect();
                    Statement statement = connection.createStatement()) {
                statement.execute(useNamespace());
                for (String sql : statements.toList()) {
                    try {
                        statement.execute(sql);
                    } catch (SQLException refused) {
                        if (!refused.getSQLState().startsWith("23")
                                && !refused.getMessage().matches("(?is).*(foreign key|cascade).*")) {
                            throw refused;
                        }
                    }
                }
            }
            return true;
        });
    }
}
