package dev.cistern.mysql.connection;

import dev.cistern.api.CisternException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/**
 * How a link is protected. Paths are empty where none is given.
 *
 * @param authorities a PEM file of the certificates to trust
 * @param keyStore holds the client's certificate
 */
public record TlsOptions(
        Mode mode,
        String authorities,
        String trustStore,
        String trustStorePassword,
        String keyStore,
        String keyStorePassword) {
    /** MySQL's modes, with MariaDB's names for them. */
    public enum Mode {
        DISABLED("disable"),
        PREFERRED("trust"),
        REQUIRED("trust"),
        VERIFY_CA("verify-ca"),
        VERIFY_IDENTITY("verify-full");

        private final String driverName;

        Mode(String driverName) {
            this.driverName = driverName;
        }

        boolean verifies() {
            return compareTo(VERIFY_CA) >= 0;
        }
    }

    /** Reads a URL's query, and refuses what is no option of TLS. */
    public static TlsOptions of(Map<String, String> query) {
        UrlOptions options = new UrlOptions(query);
        TlsOptions tls = of(options);
        options.refuseTheRest();
        return tls;
    }

    private static TlsOptions of(UrlOptions options) {
        String authorities = options.take("sslCa", "serverSslCert");
        String trustStore =
                options.take("trustStore", "trustCertificateKeyStoreUrl").replaceFirst("^file:(//)?", "");
        String keyStore =
                options.take("keyStore", "clientCertificateKeyStoreUrl").replaceFirst("^file:(//)?", "");
        boolean trusts =
                flag(options, "verifyServerCertificate").orElse(false) || !(authorities + trustStore).isEmpty();
        Optional<Boolean> uses = flag(options, "useSSL");
        boolean requires = flag(options, "requireSSL").orElse(false) || uses.orElse(false) || !keyStore.isEmpty();
        Mode implied =
                trusts ? Mode.VERIFY_CA : requires ? Mode.REQUIRED : uses.isPresent() ? Mode.DISABLED : Mode.PREFERRED;
        String named = options.take("sslMode");
        Mode mode = named.isEmpty() ? implied : mode(named);
        if (trusts && !mode.verifies()) {
            throw CisternException.invalid(
                    "The url names certificates to trust, and sslMode=" + named + " would not check them",
                    "Use sslMode=VERIFY_IDENTITY or VERIFY_CA");
        }
        return new TlsOptions(
                mode,
                authorities,
                trustStore,
                options.take("trustStorePassword", "trustCertificateKeyStorePassword"),
                keyStore,
                options.take("keyStorePassword", "clientCertificateKeyStorePassword"));
    }

    /** The same protection, for the JDBC driver. */
    public Map<String, String> driverOptions() {
        Map<String, String> options = new HashMap<>(Map.of(
                "sslMode",
                mode.driverName,
                "serverSslCert",
                authorities,
                "trustStore",
                trustStore,
                "trustStorePassword",
                trustStorePassword,
                "keyStore",
                keyStore,
                "keyStorePassword",
                keyStorePassword));
        options.values().removeIf(String::isEmpty);
        return options;
    }

    /** Reads the files anew, so that renewed certificates count from the next connection on. */
    public SSLContext context() {
        try {
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(keyStore.isEmpty() ? null : load(keyStore, keyStorePassword), keyStorePassword.toCharArray());
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), trustManagers(), null);
            return context;
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw CisternException.fatal(
                            "Cannot read the certificates that the url names: " + e.getMessage(),
                            "Check the paths and passwords; sslCa is a PEM file, and the stores are PKCS #12 or JKS")
                    .because(e);
        }
    }

    /** Wraps a connected socket. The handshake is still to come. */
    public SSLSocket wrap(Socket plain, String host) throws IOException {
        SSLSocket socket = (SSLSocket) context().getSocketFactory().createSocket(plain, host, plain.getPort(), true);
        if (mode == Mode.VERIFY_IDENTITY) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
        }
        return socket;
    }

    /** Shows no secret. */
    @Override
    public String toString() {
        return mode.name();
    }

    private TrustManager[] trustManagers() throws IOException, GeneralSecurityException {
        if (!mode.verifies()) {
            return new TrustManager[] {new TrustAnyCertificate()};
        }
        KeyStore trusted = trustStore.isEmpty() ? null : load(trustStore, trustStorePassword);
        if (trusted == null && !authorities.isEmpty()) {
            trusted = KeyStore.getInstance(KeyStore.getDefaultType());
            trusted.load(null, null);
            try (InputStream in = new FileInputStream(authorities)) {
                for (Certificate certificate :
                        CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                    trusted.setCertificateEntry("authority " + trusted.size(), certificate);
                }
            }
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(trusted);
        return factory.getTrustManagers();
    }

    private static KeyStore load(String file, String password) throws IOException, GeneralSecurityException {
        return KeyStore.getInstance(new File(file), password.isEmpty() ? null : password.toCharArray());
    }

    private static Mode mode(String name) {
        String wanted = UrlOptions.normal(name);
        return Stream.of(Mode.values())
                .filter(mode -> wanted.equals(UrlOptions.normal(mode.name()))
                        || (mode != Mode.PREFERRED && wanted.equals(UrlOptions.normal(mode.driverName))))
                .findFirst()
                .orElseThrow(() -> CisternException.invalid(
                        "sslMode cannot be '" + name + "'",
                        "Give DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY"));
    }

    private static Optional<Boolean> flag(UrlOptions options, String name) {
        String value = options.take(name);
        if (!value.matches("(?i)|true|false")) {
            throw CisternException.invalid(name + " cannot be '" + value + "'", "Give true or false");
        }
        return value.isEmpty() ? Optional.empty() : Optional.of(Boolean.valueOf(value));
    }
}
