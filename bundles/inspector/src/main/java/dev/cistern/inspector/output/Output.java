package dev.cistern.inspector.output;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cistern.api.bytes.ByteWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Writes results to one stream through a buffer, and notes and a progress line to another. Not thread-safe. */
public final class Output {
    /** Thrown when results can no longer be written, for example because a pipe was closed. */
    public static final class ClosedException extends UncheckedIOException {
        ClosedException(IOException cause) {
            super(cause);
        }
    }

    /** Defers loading Jackson until JSON is needed, because loading it takes longer than most runs. */
    private static final class Json {
        static final ObjectMapper MAPPER = new ObjectMapper();
    }

    private static final int BUFFER_BYTES = 64 << 10;
    private static final long PROGRESS_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final String CLEAR_LINE = "\r\u001B[K";

    private final OutputStream results;
    private final PrintStream notes;
    private final boolean resultsOnTerminal;
    private final boolean notesOnTerminal;
    private final ByteWriter buffer = new ByteWriter(2 * BUFFER_BYTES);
    private long quietSinceNanos = System.nanoTime();
    private boolean showsProgress;

    public Output(OutputStream results, PrintStream notes, boolean resultsOnTerminal, boolean notesOnTerminal) {
        this.results = results;
        this.notes = notes;
        this.resultsOnTerminal = resultsOnTerminal;
        this.notesOnTerminal = notesOnTerminal;
    }

    /** Serialises a record, list or map as JSON. */
    public static String json(Object value) {
        try {
            return Json.MAPPER.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Prints one line. Control characters are escaped, because text from a binlog must not control the terminal. */
    public void line(String text) {
        text(TextFormats.oneLine(text).stripTrailing() + "\n");
    }

    public void text(String text) {
        if (buffer.putUtf8(text).size() >= BUFFER_BYTES) {
            flush();
        }
    }

    public void bytes(byte[] bytes, int offset, int length) {
        if (buffer.put(bytes, offset, length).size() >= BUFFER_BYTES) {
            flush();
        }
    }

    /** Prints a note. Results are flushed first, so that both appear in order on a shared terminal. */
    public void note(String text) {
        flush();
        clearProgress();
        notes.println("binlog: " + TextFormats.oneLine(text));
    }

    /** Updates the progress line, if notes go to a terminal that has shown nothing new for a while. */
    public void progress(Supplier<String> text) {
        if (notesOnTerminal && System.nanoTime() - quietSinceNanos > PROGRESS_INTERVAL_NANOS) {
            if (resultsOnTerminal) {
                flush();
            }
            notes.print(CLEAR_LINE + TextFormats.oneLine(text.get()));
            notes.flush();
            showsProgress = true;
            quietSinceNanos = System.nanoTime();
        }
    }

    public void clearProgress() {
        if (showsProgress) {
            notes.print(CLEAR_LINE);
            notes.flush();
            showsProgress = false;
        }
    }

    public void flush() {
        if (buffer.size() == 0) {
            return;
        }
        if (resultsOnTerminal) {
            clearProgress();
            quietSinceNanos = System.nanoTime();
        }
        try {
            results.write(buffer.array(), 0, buffer.size());
        } catch (IOException e) {
            throw new ClosedException(e);
        } finally {
            buffer.clear();
        }
    }
}
