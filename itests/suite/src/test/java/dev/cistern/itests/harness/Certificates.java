package dev.cistern.itests.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;

/** Certificates for 127.0.0.1 that sign themselves. */
public final class Certificates {
    public static final String PASSWORD = "changeit";

    private Certificates() {}

    /** Writes a .p12, a .pem and a .key, and returns their path without those endings. */
    public static Path make(Path folder, String name) throws IOException, GeneralSecurityException {
        Path stem = folder.resolve(name);
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        Workspace.run(
                new ProcessBuilder(
                        keytool,
                        "-genkeypair",
                        "-keyalg",
                        "RSA",
                        "-alias",
                        name,
                        "-dname",
                        "CN=" + name,
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-ext",
                        "bc=ca:true",
                        "-keystore",
                        stem + ".p12",
                        "-storepass",
                        PASSWORD),
                "");
        KeyStore keys = KeyStore.getInstance(new File(stem + ".p12"), PASSWORD.toCharArray());
        writePem(stem + ".pem", "CERTIFICATE", keys.getCertificate(name).getEncoded());
        writePem(
                stem + ".key",
                "PRIVATE KEY",
                keys.getKey(name, PASSWORD.toCharArray()).getEncoded());
        return stem;
    }

    private static void writePem(String file, String kind, byte[] content) throws IOException {
        String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
        Files.writeString(Path.of(file), "-----BEGIN " + kind + "-----\n" + body + "\n-----END " + kind + "-----\n");
    }
}
