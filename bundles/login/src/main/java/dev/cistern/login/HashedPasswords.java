package dev.cistern.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Optional;
import java.util.Properties;
import org.apache.commons.codec.digest.Sha2Crypt;

/** Supports password hashes in Karaf's {@code users.properties}, in the SHA-512 format of crypt(3). */
final class HashedPasswords {
    private static final String PREFIX = "$6$";

    /** The cost of hashing grows with the square of the password's length, so longer passwords are rejected. */
    private static final int MAX_PASSWORD_CHARACTERS = 1024;

    private HashedPasswords() {}

    /**
     * Returns the password to pass to Karaf's realm, which compares plain text. For a user with a hash, the result is
     * the stored hash if the typed password matches it, and otherwise empty. For any other user it is the typed
     * password.
     */
    static Optional<String> toStoredPassword(Path usersFile, String user, String password) throws IOException {
        Properties users = new Properties();
        try (InputStream in = Files.newInputStream(usersFile)) {
            users.load(in);
        }
        String stored = users.getProperty(user, "").split(",", 2)[0];
        if (!stored.startsWith(PREFIX)) {
            return Optional.of(password);
        }
        boolean matches = password.length() <= MAX_PASSWORD_CHARACTERS
                && MessageDigest.isEqual(
                        Sha2Crypt.sha512Crypt(password.getBytes(UTF_8), stored).getBytes(UTF_8),
                        stored.strip().getBytes(UTF_8));
        return matches ? Optional.of(stored) : Optional.empty();
    }
}
