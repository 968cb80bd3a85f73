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
 * The TLS settings of a MySQL URL. They configure both the JDBC driver and the sockets that Cistern opens itself. A
 * path or password that was not given is empty. {@link TlsNegotiator} decides whether a connection uses TLS at all.
 *
 * @param caFile a PEM file with the certificate authorities to trust; empty if there is a trust store
 * @param keyStore a key store with the client's certificate
 */
public record TlsOptions(
        Mode mode,
        String caFile,
        String trustStore,
        String trustStorePassword,
        String keyStore,
        String keyStorePassword) {
    /** MySQL's SSL modes, from weakest to strictest, each with its name in MariaDB's JDBC driver. */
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

    /** Parses a URL's query parameters, and rejects unknown ones. */
    public static TlsOptions of(Map<String, String> query) {
        UrlOptions options = new UrlOptions(query);

        String caFile = options.take("sslCa", "serverSslCert");
        String trustStore =
                options.take("trustStore", "trustCertificateKeyStoreUrl").replaceFirst("^file:(//)?", "");
        String keyStore =
                options.take("keyStore", "clientCertificateKeyStoreUrl").replaceFirst("^file:(//)?", "");
        boolean verifies =
                takeBoolean(options, "verifyServerCertificate").orElse(false) || !(caFile + trustStore).isEmpty();
        Optional<Boolean> useSsl = takeBoolean(options, "useSSL");
        boolean requiresTls =
                takeBoolean(options, "requireSSL").orElse(false) || useSsl.orElse(false) || !keyStore.isEmpty();
        Mode implied = verifies
                ? Mode.VERIFY_CA
                : requiresTls ? Mode.REQUIRED : useSsl.isPresent() ? Mode.DISABLED : Mode.PREFERRED;
        String modeName = options.take("sslMode");
        Mode mode = modeName.isEmpty() ? implied : mode(modeName);
        if (verifies && !mode.verifies()) {
            throw CisternException.invalid(
                    "The url names certificates to trust, and sslMode=" + modeName + " would not check them",
                    "Use sslMode=VERIFY_IDENTITY or VERIFY_CA");
        }
        String trustStorePassword = options.take("trustStorePassword", "trustCertificateKeyStorePassword");
        String keyStorePassword = options.take("keyStorePassword", "clientCertificateKeyStorePassword");
        options.rejectUnknown();
        // A trust store replaces the PEM file, so that the JDBC driver and the replica connection trust the same CAs.
        return new TlsOptions(
                mode, trustStore.isEmpty() ? caFile : "", trustStore, trustStorePassword, keyStore, keyStorePassword);
    }

    /** Returns these settings as connection properties of the JDBC driver. */
    public Map<String, String> driverOptions() {
        Map<String, String> options = new HashMap<>();
        options.put("sslMode", mode.driverName);
        options.put("serverSslCert", caFile);
        options.put("trustStore", trustStore);
        options.put("trustStorePassword", trustStorePassword);
        options.put("keyStore", keyStore);
        options.put("keyStorePassword", keyStorePassword);
        options.values().removeIf(String::isEmpty);
        return options;
    }

    /** Reads the certificate files on every call, so that the next connection uses renewed certificates. */
    SSLContext createSslContext() {
        try {
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(
                    keyStore.isEmpty() ? null : loadKeyStore(keyStore, keyStorePassword),
                    keyStorePassword.toCharArray());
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

    /** Layers TLS over a connected socket, without starting the handshake. */
    public SSLSocket wrap(Socket plain, String host) throws IOException {
        SSLSocket socket =
                (SSLSocket) createSslContext().getSocketFactory().createSocket(plain, host, plain.getPort(), true);
        if (mode == Mode.VERIFY_IDENTITY) {
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
        }
        return socket;
    }

    /** Omits the passwords. */
    @Override
    public String toString() {
        return mode.name();
    }

    private TrustManager[] trustManagers() throws IOException, GeneralSecurityException {
        if (!mode.verifies()) {
            return new TrustManager[] {new TrustAnyCertificate()};
        }
        KeyStore trusted = trustStore.isEmpty() ? null : loadKeyStore(trustStore, trustStorePassword);
        if (!caFile.isEmpty()) {
            trusted = KeyStore.getInstance(KeyStore.getDefaultType());
            trusted.load(null, null);
            try (InputStream in = new FileInputStream(caFile)) {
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

    private static KeyStore loadKeyStore(String file, String password) throws IOException, GeneralSecurityException {
        return KeyStore.getInstance(new File(file), password.isEmpty() ? null : password.toCharArray());
    }

    private static Mode mode(String name) {
        String normalized = UrlOptions.normalize(name);
        return Stream.of(Mode.values())
                .filter(mode -> normalized.equals(UrlOptions.normalize(mode.name()))
                        || (mode != Mode.PREFERRED && normalized.equals(UrlOptions.normalize(mode.driverName))))
                .findFirst()
                .orElseThrow(() -> CisternException.invalid(
                        "sslMode cannot be '" + name + "'",
                        "Use DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY"));
    }

    private static Optional<Boolean> takeBoolean(UrlOptions options, String name) {
        String value = options.take(name);
        if (!value.matches("(?i)|true|false")) {
            throw CisternException.invalid(name + " cannot be '" + value + "'", "Use true or false");
        }
        return value.isEmpty() ? Optional.empty() : Optional.of(Boolean.valueOf(value));
    }
}
