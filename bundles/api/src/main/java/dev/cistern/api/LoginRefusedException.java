package dev.cistern.api;

/** A server has refused the user or the password. The runtime adds what is likely wrong with a password as it was typed. */
public final class LoginRefusedException extends CisternException {
    public LoginRefusedException(String reason, String remedy) {
        super(Kind.FATAL, reason, remedy);
    }

    /** Whether a failure is one of these, or was caused by one. */
    public static boolean isBehind(Throwable failure) {
        return chainOf(failure).stream().anyMatch(LoginRefusedException.class::isInstance);
    }
}
