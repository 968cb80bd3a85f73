package dev.cistern.storage.mvstore.io;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.h2.store.fs.FilePath;
import org.h2.store.fs.FilePathWrapper;

/**
 * An MVStore file system that is safe against interrupts. The JDK closes a file channel for all threads when any thread
 * is interrupted while using it, and HTTP and shell threads can be interrupted at any time. This file system uses
 * {@link RandomAccessFile}, which ignores interrupts. The class is public because MVStore instantiates it.
 */
public class UninterruptibleFilePath extends FilePathWrapper {
    private static final String SCHEME = "cistern";

    static {
        FilePath.register(new UninterruptibleFilePath());
    }

    /** Returns the file name that makes MVStore open a file through this file system. */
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
