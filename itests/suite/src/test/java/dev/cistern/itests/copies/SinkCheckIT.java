package dev.cistern.itests.copies;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.KafkaBroker;
import dev.cistern.itests.harness.Postgres;
import dev.cistern.itests.harness.PostgresServer;
import dev.cistern.itests.harness.StoreClient;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Checks the targets of sinks that do not exist yet, and runs the statements that the check prints. */
@Tag("slow")
class SinkCheckIT {
    private final Postgres postgres = PostgresServer.shared(18).client();
    private final Installation cistern = Installation.shared().withSink("jdbc").withSink("kafka");
    private final StoreClient store = cistern.api().store("checked");

    @BeforeEach
    void createStore() {
        postgres.recreate("checked");
        store.create(postgres.storeSettings("checked"));
    }

    @AfterEach
    void purge() {
        store.close();
    }

    @Test
    void thePrintedGrantsMakeAPostgresTargetReady() {
        postgres.asSuperuser().execute("CREATE ROLE unprivileged LOGIN PASSWORD 'pw'");
        Map<String, String> settings = Map.of(
                "store",
                "checked",
                "url",
                "jdbc:postgresql://127.0.0.1:" + postgres.port() + "/app",
                "user",
                "unprivileged",
                "password",
                "pw");
        try {
            JsonNode check = check(settings);
            assertThat(check.get("ready").asBoolean()).isFalse();
            check.findValues("statements")
                    .forEach(all -> all.forEach(sql -> postgres.asSuperuser().execute(sql.asText())));
            assertThat(check(settings).get("ready").asBoolean()).isTrue();
        } finally {
            postgres.asSuperuser().execute("DROP OWNED BY unprivileged", "DROP ROLE unprivileged");
        }
    }

    @Test
    void aKafkaCheckPrintsTheAclsAndReportsARefusedLogin() {
        KafkaBroker broker = KafkaBroker.shared();
        assertThat(cistern.shell("cdc:sink-check events store=checked url=" + broker.url()))
                .contains("has 1 broker", "--transactional-id 'cistern-events-", "--topic 'cistern-positions'");
        JsonNode refused = check(Map.of(
                "store",
                "checked",
                "url",
                broker.secureUrl(),
                "user",
                KafkaBroker.USER,
                "password",
                "wrong",
                "producer.ssl.truststore.type",
                "PEM",
                "producer.ssl.truststore.location",
                broker.certificate().toString()));
        assertThat(refused.get("ready").asBoolean()).isFalse();
        assertThat(refused.toString()).contains("Invalid username or password");
    }

    private JsonNode check(Map<String, String> settings) {
        return cistern.api().sink("new").send("POST", "/check", settings).ok().json();
    }
}
