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

/** Lets a line of Karaf's user file hold a hash in the SHA-512 form of crypt(3). */
final class HashedPasswords {
    private static final String PREFIX = "$6$";

    /** The hash's cost grows with the square of the length. */
    private static final int MAX_PASSWORD_CHARACTERS = 1024;

    private HashedPasswords() {}

    /** What Karaf must be given in place of a typed password; empty if the password does not have the user's hash. */
    static Optional<String> asStored(Path usersFile, String user, String password) throws IOException {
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
