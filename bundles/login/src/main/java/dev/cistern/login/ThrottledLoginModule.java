package dev.cistern.login;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import javax.security.auth.Subject;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AccountLockedException;
import javax.security.auth.login.FailedLoginException;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import javax.security.auth.spi.LoginModule;
import org.apache.karaf.jaas.boot.principal.ClientPrincipal;

/** Throttles passwords and checks hashes, and leaves users, roles and keys to Karaf's own realm. */
public final class ThrottledLoginModule implements LoginModule {
    private static final String KARAF_REALM = "karaf";
    private static final LoginThrottle THROTTLE = new LoginThrottle(System::nanoTime);

    private Subject subject = new Subject();
    private CallbackHandler credentials = callbacks -> {};

    @Override
    public void initialize(
            Subject caller, CallbackHandler handler, Map<String, ?> sharedState, Map<String, ?> options) {
        subject = caller;
        credentials = handler;
    }

    @Override
    public boolean login() throws LoginException {
        NameCallback name = new NameCallback("User");
        PasswordCallback password = new PasswordCallback("Password", false);
        try {
            credentials.handle(new Callback[] {name, password});
            logIn(name.getName(), new String(password.getPassword()));
        } catch (UnsupportedCallbackException byKey) {
            new LoginContext(KARAF_REALM, subject, credentials).login();
        } catch (IOException e) {
            throw new LoginException("Cannot read the users: " + e);
        }
        return true;
    }

    @Override
    public boolean commit() {
        return true;
    }

    @Override
    public boolean abort() {
        return true;
    }

    @Override
    public boolean logout() {
        return true;
    }

    private void logIn(String user, String password) throws LoginException, IOException {
        String client =
                UUID.nameUUIDFromBytes((address() + " " + user).getBytes(UTF_8)).toString();
        // A client that must wait is refused before the hash is computed, which is costly.
        if (!THROTTLE.mustWait(client)) {
            boolean correct = authenticate(user, password);
            if (THROTTLE.admit(client, password, correct)) {
                if (correct) {
                    return;
                }
                throw new FailedLoginException("The user or the password is wrong");
            }
        }
        throw new AccountLockedException("Too many logins have failed");
    }

    private boolean authenticate(String user, String password) throws IOException {
        try {
            // Karaf lets a user in with no password if theirs comes from an unset variable.
            String stored = HashedPasswords.asStored(
                            Path.of(System.getProperty("karaf.etc"), "users.properties"), user, password)
                    .filter(text -> !text.isEmpty())
                    .orElseThrow(FailedLoginException::new);
            new LoginContext(KARAF_REALM, subject, callbacks -> answer(callbacks, stored)).login();
            return true;
        } catch (LoginException refused) {
            return false;
        }
    }

    private void answer(Callback[] callbacks, String password) throws IOException, UnsupportedCallbackException {
        credentials.handle(callbacks);
        for (Callback callback : callbacks) {
            if (callback instanceof PasswordCallback secret) {
                secret.setPassword(password.toCharArray());
            }
        }
    }

    /** SSH gives it as {@code /host:port}. */
    private String address() {
        return subject.getPrincipals(ClientPrincipal.class).stream()
                .findAny()
                .map(client -> client.getAddress().replaceFirst("^.*/\\[?(.*?)]?:\\d+$", "$1"))
                .orElse("");
    }
}
