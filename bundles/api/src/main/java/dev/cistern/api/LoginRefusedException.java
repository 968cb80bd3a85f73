package dev.cistern.api;

/**
 * A server rejected the user name or the password. The runtime recognises this type, and adds a hint if the configured
 * password looks mistyped.
 */
public final class LoginRefusedException extends CisternException {
    public LoginRefusedException(String reason, String remedy) {
        super(Kind.FATAL, reason, remedy);
    }

    /** Returns whether a failure or any of its causes is a {@code LoginRefusedException}. */
    public static boolean isBehind(Throwable failure) {
        return chainOf(failure).stream().anyMatch(LoginRefusedException.class::isInstance);
    }
}
