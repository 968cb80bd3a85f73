package dev.cistern.itests.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;

/** Creates self-signed certificates for 127.0.0.1. */
public final class Certificates {
    public static final String PASSWORD = "changeit";

    private Certificates() {}

    /** Writes NAME.p12, NAME.pem and NAME.key into the folder, and returns their common path without the extension. */
    public static Path create(Path folder, String name) throws IOException, GeneralSecurityException {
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
