package dev.cistern.api.reader;

import dev.cistern.api.CisternException;
import dev.cistern.api.model.Position;
import java.util.List;

/**
 * The result of checking one condition that capture requires or recommends for a source.
 *
 * @param detail what the check found and, if the condition is not met, why that matters
 * @param statements the statements to run on the source to meet the condition
 */
public record Prerequisite(String name, Outcome outcome, String detail, List<String> statements) {
    /** Whether the condition is met. */
    public enum Outcome {
        OK,
        /** Capture works, but the operator should know about the finding. */
        ADVICE,
        /** Capture cannot run. */
        FAILED
    }

    public static Prerequisite ok(String name, String detail) {
        return new Prerequisite(name, Outcome.OK, detail, List.of());
    }

    public static Prerequisite failed(String name, CisternException failure, String... statements) {
        return new Prerequisite(name, Outcome.FAILED, String.valueOf(failure.getMessage()), List.of(statements));
    }

    /** The result of {@link ReaderProvider#checkPosition}, given a test that throws if capture cannot resume. */
    public static Prerequisite ofPosition(Position stored, Runnable test) {
        try {
            test.run();
            return ok("Position", "The source has every change after " + stored.text());
        } catch (CisternException e) {
            return failed(e.kind() == CisternException.Kind.TRANSIENT ? "Connection" : "Position", e);
        }
    }

    /** Returns this prerequisite if the condition holds, and otherwise a failed one with the consequence appended. */
    public Prerequisite orFail(boolean condition, String consequence, String... fixes) {
        return condition ? this : new Prerequisite(name, Outcome.FAILED, detail + ". " + consequence, List.of(fixes));
    }

    /**
     * Returns this prerequisite if the condition holds or the outcome is already not {@code OK}. Otherwise returns
     * advice with the consequence appended.
     */
    public Prerequisite orAdvise(boolean condition, String consequence, String... fixes) {
        return condition || outcome != Outcome.OK
                ? this
                : new Prerequisite(name, Outcome.ADVICE, detail + ". " + consequence, List.of(fixes));
    }

    /**
     * Throws a fatal failure if this prerequisite failed, and shows advice as a warning. Call it on the capture thread.
     */
    public void enforce(Capture capture) {
        String text = (name + ": " + detail + " " + String.join(" ", statements)).strip();
        if (outcome == Outcome.FAILED) {
            throw CisternException.fatal(text, "Start the store once cdc:check passes");
        }
        capture.warn(name, outcome == Outcome.ADVICE ? text : null);
    }
}
