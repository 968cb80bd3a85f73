package dev.cistern.mysql.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.SocketException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Runs the negotiation against a fake connector. No test opens a socket. */
class TlsNegotiatorTest {
    private static final SQLException NO_TLS =
            new SQLException("Trying to connect with ssl, but ssl not enabled in the server");
    private static final SQLException DENIED = new SQLException("Access denied", "28000", 1045);

    private final List<String> attempts = new ArrayList<>();

    @Test
    void preferredFallsBackToPlainTextAndRemembersIt() throws SQLException {
        TlsNegotiator tls = negotiator("PREFERRED", "db");
        tls.negotiate(server(NO_TLS, null));
        tls.connect(server(NO_TLS, null));
        assertThat(attempts).containsExactly("trust", "plain", "plain");
        assertThat(tls.usesTls()).isFalse();
    }

    @Test
    void onLoopbackPreferredUsesTlsOnlyAfterARefusedLogin() throws SQLException {
        TlsNegotiator tls = negotiator("PREFERRED", "127.0.0.1");
        tls.negotiate(server(null, DENIED));
        assertThat(attempts).containsExactly("plain", "trust");
        assertThat(tls.usesTls()).isTrue();
    }

    @Test
    void aWrongPasswordIsReportedEvenIfTheServerHasNoTls() {
        TlsNegotiator tls = negotiator("PREFERRED", "localhost");
        assertThatThrownBy(() -> tls.negotiate(server(NO_TLS, DENIED))).isSameAs(DENIED);
        assertThat(tls.usesTls()).isFalse();
    }

    @Test
    void aConnectionLostDuringTheHandshakeDoesNotDisableTls() {
        SQLException lost = new SQLException(new SSLException(new SocketException("Connection reset")));
        assertThatThrownBy(() -> negotiator("PREFERRED", "db").negotiate(server(lost, null)))
                .isSameAs(lost);
        assertThat(attempts).containsExactly("trust");
    }

    @Test
    void otherModesNeverFallBack() {
        assertThatThrownBy(() -> negotiator("VERIFY_CA", "localhost").negotiate(server(NO_TLS, null)))
                .isSameAs(NO_TLS);
        assertThatThrownBy(() -> negotiator("DISABLED", "db").negotiate(server(null, DENIED)))
                .isSameAs(DENIED);
        assertThat(attempts).containsExactly("verify-ca", "plain");
    }

    @Test
    void aTrustStoreReplacesThePemFile() {
        assertThat(TlsOptions.of(Map.of("sslCa", "ca.pem", "trustStore", "ca.p12"))
                        .driverOptions())
                .isEqualTo(Map.of("sslMode", "verify-ca", "trustStore", "ca.p12"));
    }

    private static TlsNegotiator negotiator(String mode, String host) {
        return new TlsNegotiator(TlsOptions.of(Map.of("sslMode", mode)), host);
    }

    private TlsNegotiator.Connector<String> server(
            @Nullable SQLException tlsFailure, @Nullable SQLException plainFailure) {
        return options -> {
            attempts.add(options.getOrDefault("sslMode", "plain"));
            SQLException failure = options.isEmpty() ? plainFailure : tlsFailure;
            if (failure != null) {
                throw failure;
            }
            return "connection";
        };
    }
}
