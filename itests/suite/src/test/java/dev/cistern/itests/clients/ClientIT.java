package dev.cistern.itests.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cistern.client.ChangeRecord;
import dev.cistern.client.ClientException;
import dev.cistern.client.GapException;
import dev.cistern.client.MessageSubscription;
import dev.cistern.client.Op;
import dev.cistern.client.StoreReplacedException;
import dev.cistern.client.Subscription;
import dev.cistern.itests.harness.Api;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Proxy;
import dev.cistern.itests.harness.StoreClient;
import dev.cistern.itests.harness.Workspace;
import dev.cistern.itests.harness.WriteLoad;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The Java client, on the archive. */
class ClientIT {
    private static final Installation CISTERN = Installation.shared();
    private static final MySql MYSQL = MySqlServer.plain().client();
    private static final Duration MOMENT = Duration.ofMillis(100);

    private final StoreClient store = CISTERN.api().store("read");

    @BeforeEach
    void aStore() {
        MYSQL.recreate("fed");
        WriteLoad.createTables(MYSQL, "fed");
        MYSQL.execute("CREATE TABLE fed.other (id INT PRIMARY KEY)");
        store.create(MYSQL.storeSettings("fed"));
    }

    @AfterEach
    void purge() {
        store.close();
    }

    @Test
    void aLinkThatIsCutAtAnyByteLosesAndRepeatsNothing() throws Exception {
        Random random = new Random(1);
        List<Long> seen = new ArrayList<>();
        try (Proxy proxy = new Proxy(CISTERN.api().port());
                Subscription subscription =
                        to(proxy.port()).include("fed.ledger").open()) {
            try (WriteLoad load = new WriteLoad(MYSQL, "fed", 1)) {
                CompletableFuture<Void> cuts = CompletableFuture.runAsync(
                        () -> random.ints(12, 0, 5000).forEach(proxy::cutAfter));
                while (!cuts.isDone()) {
                    subscription
                            .pollTransaction(MOMENT)
                            .ifPresent(whole -> whole.changes().forEach(change -> seen.add(change.offset())));
                }
                cuts.join();
                load.awaitCommits(100);
            }
            List<Long> expected = store.caughtUp(MYSQL, "fed", "insert", "update", "delete").stream()
                    .map(record -> record.get("offset").asLong())
                    .toList();
            while (seen.size() < expected.size()) {
                subscription
                        .pollTransaction(Duration.ofMinutes(1))
                        .orElseThrow()
                        .changes()
                        .forEach(change -> seen.add(change.offset()));
            }
            assertThat(seen).hasSizeGreaterThan(50).isEqualTo(expected);
        }
    }

    @Test
    void aLinkThatIsCutBetweenTheMessagesOfOneRecordLosesAndRepeatsNone() throws Exception {
        try (Proxy proxy = new Proxy(CISTERN.api().port());
                MessageSubscription messages = to(proxy.port()).openMessages("debezium-json")) {
            MYSQL.execute("INSERT INTO fed.other VALUES (0)");
            messages.poll(Duration.ofMinutes(1)).orElseThrow();
            List<String> seen = new ArrayList<>();
            for (int id = 1; id <= 4; id++) {
                // A key change has three messages, and the cuts fall into each of them.
                int bytes = id * 250;
                CompletableFuture<Void> cut = CompletableFuture.runAsync(() -> proxy.cutAfter(bytes));
                MYSQL.execute("UPDATE fed.other SET id = " + id);
                for (int line = 0; line < 3; line++) {
                    JsonNode message = Api.parse(
                            messages.poll(Duration.ofMinutes(1)).orElseThrow().toString());
                    seen.add(message.at("/value/op").asText("-") + message.at("/key/id"));
                }
                while (!cut.isDone()) {
                    assertThat(messages.poll(MOMENT)).isEmpty();
                }
            }
            assertThat(String.join(" ", seen)).isEqualTo("d0 -0 c1 d1 -1 c2 d2 -2 c3 d3 -3 c4");
        }
    }

    @Test
    void aConsumerGoesOnAfterItsLastWholeTransactionAndLatestIsFixedAtOnce() throws InterruptedException {
        try (Subscription first = to().consumer("c").fromLatest().open()) {
            MYSQL.execute("INSERT INTO fed.other VALUES (1)", "INSERT INTO fed.other VALUES (2), (3)");
            store.awaitStatus("both", status -> status.get("nextOffset").asInt() == 7);
            assertThat(List.of(first.next(), first.next(), first.next(), first.next(), first.next()))
                    .extracting(ChangeRecord::op)
                    .containsExactly(Op.BEGIN, Op.INSERT, Op.COMMIT, Op.BEGIN, Op.INSERT);
            first.commit();
        }
        try (Subscription second = to().consumer("c").fromLatest().open()) {
            assertThat(second.nextTransaction().changes())
                    .extracting(change -> change.key().getInt("id"))
                    .containsExactly(2, 3);
            assertThat(second.poll(MOMENT)).isEmpty();
        }
        try (Subscription small = to().from(3).transactionLimit(100).open()) {
            assertThatThrownBy(small::nextTransaction).hasMessageContainingAll("offset 3", "transactionLimit");
        }
    }

    @Test
    void aStoreThatWasMadeAnewIsNoticed() throws InterruptedException {
        try (Subscription old = to().consumer("c").open()) {
            store.close();
            store.create(MYSQL.storeSettings("fed"));
            MYSQL.execute("INSERT INTO fed.other VALUES (1)");
            assertThatThrownBy(old::next)
                    .isInstanceOf(StoreReplacedException.class)
                    .hasMessageContaining("made anew");
            assertThatThrownBy(old::commit).isInstanceOf(StoreReplacedException.class);
            assertThatThrownBy(() -> to().logId(old.logId()).open()).isInstanceOf(StoreReplacedException.class);
        }
        try (Subscription following = to().open()) {
            following.nextTransaction();
            store.close();
            store.create(MYSQL.storeSettings("fed"));
            assertThatThrownBy(() -> following.poll(Duration.ofMinutes(1)))
                    .isInstanceOf(ClientException.class)
                    .hasMessageMatching(".*(made anew|no store).*");
        }
    }

    @Test
    void aGapIsThrownOnce() throws InterruptedException {
        store.stop();
        MYSQL.execute("INSERT INTO fed.other VALUES (1)");
        store.send("POST", "/reposition?to=now", null).ok();
        try (Subscription subscription = to().open()) {
            assertThatThrownBy(subscription::nextTransaction)
                    .isInstanceOf(GapException.class)
                    .hasMessageContaining("offset 1");
            assertThat(subscription.position()).isZero();
            assertThat(subscription.nextTransaction().nextOffset()).isEqualTo(3);
        }
    }

    @Test
    void mistakesFailAtOnceAndAWaitEndsWithACloseOrWithPatience() throws Exception {
        assertThatThrownBy(() -> to().login("admin", "wrong").open())
                .isInstanceOfSatisfying(
                        ClientException.class, e -> assertThat(e.status()).isEqualTo(401));
        assertThatThrownBy(() -> to().from(99).open()).hasMessageContaining("past the end");
        assertThatThrownBy(() -> to(Workspace.freePort()).open()).hasMessageContaining("Cannot reach");
        Subscription closed = to().open();
        CompletableFuture.delayedExecutor(MOMENT.toMillis(), TimeUnit.MILLISECONDS)
                .execute(closed::close);
        assertThatThrownBy(closed::next).isInstanceOf(CancellationException.class);
        try (Proxy proxy = new Proxy(CISTERN.api().port());
                Subscription impatient = to(proxy.port()).giveUpAfter(MOMENT).open()) {
            proxy.retarget(Proxy.NOWHERE);
            proxy.cutAll();
            assertThatThrownBy(impatient::next).hasMessageContaining("Cannot reach");
        }
    }

    @Test
    @Tag("slow")
    void aSilentLinkIsReplacedAndTheClientIsABundleToo() throws Exception {
        try (Proxy proxy = new Proxy(CISTERN.api().port());
                Subscription subscription = to(proxy.port()).open()) {
            assertThat(subscription.poll(Duration.ofSeconds(1))).isEmpty();
            proxy.stall();
            MYSQL.execute("INSERT INTO fed.other VALUES (1)");
            assertThat(subscription.pollTransaction(Duration.ofMinutes(1))).isPresent();
        }
        assertThat(CISTERN.shell("feature:install cistern-client\nbundle:status dev.cistern.client"))
                .contains("Active");
    }

    private static Subscription.Builder to() {
        return to(CISTERN.api().port());
    }

    private static Subscription.Builder to(int port) {
        return Subscription.to("http://127.0.0.1:" + port + "/", "read")
                .login("admin", CISTERN.api().password());
    }
}
