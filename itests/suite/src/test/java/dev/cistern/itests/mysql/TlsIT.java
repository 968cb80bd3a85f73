package dev.cistern.itests.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cistern.itests.harness.Certificates;
import dev.cistern.itests.harness.MySql;
import dev.cistern.itests.harness.MySqlServer;
import dev.cistern.itests.harness.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Checks that both of the MySQL reader's connections use TLS as the URL's options specify. */
@ParameterizedClass(name = "{0}")
@MethodSource(MySqlFixture.EVERY_VERSION)
class TlsIT extends MySqlFixture {

    private final Path folder = Workspace.scratch("certificates");

    TlsIT(String version) {
        super(version);
    }

    @Test
    @Tag("slow")
    void certificatesAreCheckedBothWays() throws Exception {
        assumeTrue(!server.is("5.7"), "The 5.7 that can be installed speaks no TLS that Java still does");
        Path own = Certificates.create(folder, "own");
        Path other = Certificates.create(folder, "other");
        List<String> options =
                List.of("--ssl-ca=" + own + ".pem", "--ssl-cert=" + own + ".pem", "--ssl-key=" + own + ".key");
        try (MySqlServer secured = new MySqlServer(server.version(), "mysql-tls", options)) {
            MySql source = secured.client();
            source.recreate(SHOP);
            source.execute("ALTER USER cdc REQUIRE SSL", "CREATE TABLE shop.t (id INT PRIMARY KEY, body LONGTEXT)");
            String url = source.url() + "?";
            String byName = url.replace("127.0.0.1", "localhost");
            store.create(source.storeSettings(SHOP));
            source.execute("INSERT INTO shop.t VALUES (1, REPEAT('large', 200000))");
            assertCaptures(source, url + "sslMode=VERIFY_IDENTITY&sslCa=" + own + ".pem");
            assertCaptures(
                    source,
                    byName + "ssl-mode=verify-ca&trustStore=" + own + ".p12&trustStorePassword="
                            + Certificates.PASSWORD);
            assertFails(byName + "sslMode=verify-full&serverSslCert=" + own + ".pem", "TLS with MySQL");
            assertFails(url + "sslCa=" + other + ".pem", "TLS with MySQL");
            assertFails(url + "sslMode=VERIFY_CA", "TLS with MySQL");
            assertFails(url + "sslCa=" + own + ".missing", "Cannot read the certificates");
            assertFails(url + "useSSL=false", "refused the login");
            source.execute("ALTER USER cdc REQUIRE X509");
            assertFails(url + "sslMode=REQUIRED", "refused the login");
            assertCaptures(source, url + "keyStore=" + own + ".p12&keyStorePassword=" + Certificates.PASSWORD);
            assertThat(store.status().toString()).doesNotContain(Certificates.PASSWORD);
        }
    }

    @Test
    void aServerWithoutTlsIsRefusedWhereItIsRequired() {
        assumeTrue(server.is("mariadb") || server.is("5.7"));
        store.create(settings);
        assertFails(mysql.url() + "?sslMode=REQUIRED", "TLS with MySQL");
    }

    private void assertCaptures(MySql source, String url) {
        store.send("PATCH", "", Map.of("url", url)).ok();
        store.assertReplayEqualsSelect(source, SHOP);
    }

    private void assertFails(String url, String cause) {
        store.send("PATCH", "", Map.of("url", url)).ok();
        assertThat(store.awaitState("FAILED")).as(url).contains(cause);
    }
}
