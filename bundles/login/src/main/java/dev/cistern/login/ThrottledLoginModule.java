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

/**
 * Throttles password logins and checks hashed passwords. Users, roles and SSH keys are delegated to Karaf's own realm.
 * JAAS creates an instance for each login, so the throttle is static.
 */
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
        } catch (UnsupportedCallbackException keyLogin) {
            new LoginContext(KARAF_REALM, subject, credentials).login();
        } catch (IOException e) {
            throw new LoginException("Cannot read etc/users.properties: " + e);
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
        String client = UUID.nameUUIDFromBytes((clientAddress() + " " + user).getBytes(UTF_8))
                .toString();
        // A locked-out client is rejected before its password is hashed, because hashing is expensive.
        if (!THROTTLE.isLockedOut(client)) {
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
            // Karaf accepts an empty password for a user whose password comes from an unset variable, so reject that
            // here.
            String stored = HashedPasswords.toStoredPassword(
                            Path.of(System.getProperty("karaf.etc"), "users.properties"), user, password)
                    .filter(text -> !text.isEmpty())
                    .orElseThrow(FailedLoginException::new);
            new LoginContext(KARAF_REALM, subject, callbacks -> handleWithPassword(callbacks, stored)).login();
            return true;
        } catch (LoginException refused) {
            return false;
        }
    }

    private void handleWithPassword(Callback[] callbacks, String password)
            throws IOException, UnsupportedCallbackException {
        credentials.handle(callbacks);
        for (Callback callback : callbacks) {
            if (callback instanceof PasswordCallback secret) {
                secret.setPassword(password.toCharArray());
            }
        }
    }

    /** Returns the client's address without its port, or empty text if unknown. SSH reports {@code /host:port}. */
    private String clientAddress() {
        return subject.getPrincipals(ClientPrincipal.class).stream()
                .findAny()
                .map(client -> client.getAddress().replaceFirst("^.*/\\[?(.*?)]?:\\d+$", "$1"))
                .orElse("");
    }
}
