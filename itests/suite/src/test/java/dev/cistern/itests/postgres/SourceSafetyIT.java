package dev.cistern.itests.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Tests a store against what else happens on its PostgreSQL source: edited publications, locks, timeouts and WAL
 * growth.
 */
class SourceSafetyIT extends PostgresFixture {
    @Test
    void aTableThatIsUnpublishedAndPublishedWhileTheStoreIsStoppedGetsAGap() {
        store.create(settings);
        String publication = slot();
        store.stop();
        sql(
                "ALTER PUBLICATION " + publication + " DROP TABLE ledger",
                "INSERT INTO ledger (id) VALUES (1)",
                "ALTER PUBLICATION " + publication + " ADD TABLE ledger");
        store.start();
        assertThat(caughtUp("gap")).singleElement().asString().contains("ledger");
    }

    @Test
    void aPublicationThatIsRecreatedWhileTheStoreIsStoppedGetsAGap() {
        String create = "CREATE PUBLICATION given FOR TABLE ledger, marker";
        sql(create);
        try {
            settings.put("publication", "given");
            store.create(settings).stop();
            sql("DROP PUBLICATION given", "INSERT INTO ledger (id) VALUES (1)", create);
            store.start();
            assertThat(caughtUp("gap")).singleElement().asString().contains("ledger");
        } finally {
            sql("DROP PUBLICATION given");
        }
    }

    @Test
    void aLockedTableDoesNotBlockOtherTables() throws SQLException {
        sql(
                "CREATE TABLE busy (id int PRIMARY KEY) PARTITION BY HASH (id)",
                "CREATE TABLE busy0 PARTITION OF busy FOR VALUES WITH (MODULUS 1, REMAINDER 0)");
        store.create(settings).stop();
        try (Connection other = postgres.connect();
                Statement locking = other.createStatement()) {
            locking.execute("BEGIN; LOCK TABLE shop.busy");
            store.start();
            sql("INSERT INTO ledger (id) VALUES (1)");
            assertThat(caughtUp("insert")).hasSize(1);
            store.snapshot("shop.ledger").awaitSnapshot("DONE");
        }
    }

    @Test
    void aStoppedStoreShowsTheWalThatItsSlotHolds() {
        store.create(settings).stop();
        sql("INSERT INTO ledger (id, note) SELECT i, repeat('x', 1000) FROM generate_series(1, 5000) i");
        store.awaitStatus(
                "the retained WAL",
                status -> status.findPath("retainedWalBytes").asLong() > 5_000_000);
    }

    @Test
    void aRolesTransactionTimeoutDoesNotEndDecoding() {
        superuser.execute(
                "CREATE ROLE hasty LOGIN REPLICATION SUPERUSER PASSWORD 'pw'",
                "ALTER ROLE hasty SET transaction_timeout = '50ms'");
        settings.putAll(Map.of("user", "hasty", "password", "pw"));
        try {
            store.create(settings).stop();
            superuser.execute("ALTER ROLE hasty SET logical_decoding_work_mem = '1GB'");
            sql("INSERT INTO ledger (id) SELECT generate_series(1, 200000)");
            store.start();
            store.awaitStatus("the rows", status -> status.path("nextOffset").asLong() > 200_000);
        } finally {
            store.close();
            superuser.execute("DROP OWNED BY hasty", "DROP ROLE hasty");
        }
    }
}
