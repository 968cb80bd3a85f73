package dev.cistern.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.util.Base64;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.security.auth.Subject;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AccountLockedException;
import javax.security.auth.login.FailedLoginException;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import javax.servlet.http.HttpServletRequest;
import org.apache.karaf.jaas.boot.principal.ClientPrincipal;
import org.apache.karaf.jaas.boot.principal.RolePrincipal;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Basic authentication against Cistern's JAAS realm. */
final class BasicAuthentication {
    private static final Logger LOG = LoggerFactory.getLogger(BasicAuthentication.class);
    private static final String REALM = "cistern";
    private static final Pattern BASIC = Pattern.compile("Basic +(\\S+)", Pattern.CASE_INSENSITIVE);

    private BasicAuthentication() {}

    /** Logs the caller in and returns the roles. Throws 401 for missing or wrong credentials, and 429 if locked out. */
    static Set<String> rolesOf(HttpServletRequest request) {
        Matcher header = BASIC.matcher(requireNonNullElse(request.getHeader("Authorization"), ""));
        if (!header.matches()) {
            throw new HttpProblem(
                    401,
                    "No credentials were sent. Use basic authentication; admin's password is in etc/admin.password.");
        }
        try {
            String[] credentials = new String(Base64.getDecoder().decode(header.group(1)), UTF_8).split(":", 2);
            if (credentials.length < 2) {
                throw wrongCredentials();
            }
            Subject subject = new Subject();
            subject.getPrincipals().add(new ClientPrincipal("http", request.getRemoteAddr()));
            new LoginContext(REALM, subject, callbacks -> supplyCredentials(callbacks, credentials[0], credentials[1]))
                    .login();
            return subject.getPrincipals(RolePrincipal.class).stream()
                    .map(RolePrincipal::getName)
                    .collect(Collectors.toSet());
        } catch (AccountLockedException e) {
            throw new HttpProblem(
                    429,
                    "Too many logins of this user have failed from this address. Wait up to a minute, and try again.");
        } catch (FailedLoginException | IllegalArgumentException e) {
            throw wrongCredentials();
        } catch (LoginException e) {
            LOG.warn("A login could not be checked: {}", e.getMessage());
            throw new HttpProblem(503, "The login cannot be checked now. Try again; data/log/karaf.log has the cause.");
        }
    }

    private static HttpProblem wrongCredentials() {
        return new HttpProblem(401, "The user or the password is wrong. Users are listed in etc/users.properties.");
    }

    private static void supplyCredentials(Callback[] callbacks, String user, String password)
            throws UnsupportedCallbackException {
        for (Callback callback : callbacks) {
            if (callback instanceof NameCallback name) {
                name.setName(user);
            } else if (callback instanceof PasswordCallback secret) {
                secret.setPassword(password.toCharArray());
            } else {
                throw new UnsupportedCallbackException(callback);
            }
        }
    }
}
