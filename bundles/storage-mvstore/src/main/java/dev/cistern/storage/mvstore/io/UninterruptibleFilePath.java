package dev.cistern.storage.mvstore.io;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.h2.store.fs.FilePath;
import org.h2.store.fs.FilePathWrapper;

/**
 * An MVStore file system that interrupts cannot harm. The JDK closes a file channel for all threads when one of them
 * is interrupted inside it, and HTTP and shell threads are interrupted at will; a {@link RandomAccessFile} has no such
 * rule. Public because MVStore instantiates it.
 */
public class UninterruptibleFilePath extends FilePathWrapper {
    private static final String SCHEME = "cistern";

    static {
        FilePath.register(new UninterruptibleFilePath());
    }

    /** The name by which MVStore opens a file through this class. */
    public static String nameOf(Path file) {
        return SCHEME + ":" + file.toAbsolutePath();
    }

    @Override
    public String getScheme() {
        return SCHEME;
    }

    @Override
    public FileChannel open(String mode) throws IOException {
        return new UninterruptibleChannel(new RandomAccessFile(getBase().toString(), mode));
    }
}
