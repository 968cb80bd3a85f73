package dev.cistern.itests.reliability;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Workspace;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A small ext4 file system in an image file, on which tests simulate a full disk, an unmount and a power cut. It needs
 * root on Linux.
 */
final class LoopbackVolume implements AutoCloseable {
    /** With these options, unsynced data stays in memory for minutes, and a rename does not imply a sync, as on XFS. */
    private static final String OPTIONS = "loop,commit=600,noauto_da_alloc";

    private final Path image;
    private final Path root;

    /** Creates the volume and mounts it at {@code NAME/volume} in the scratch folder. */
    LoopbackVolume(String name, int megabytes) {
        Path folder = Workspace.scratchPath(name);
        image = folder.resolve("volume.img");
        root = folder.resolve("volume");
        close();
        Workspace.scratch(name);
        Await.unchecked(() -> Files.createDirectory(root));
        run("mkfs.ext4", "-q", "-b4096", "-m0", "-Elazy_itable_init=0", image.toString(), megabytes + "M");
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        mount();
    }

    static boolean isPossible() {
        return Files.isWritable(Path.of("/dev/loop-control"))
                && System.getProperty("user.name").equals("root");
    }

    Path root() {
        return root;
    }

    void mount() {
        run("mount", "-o", OPTIONS, image.toString(), root.toString());
    }

    /** Detaches the volume from its mount point at once, even if files are open. */
    void unmount() {
        run("umount", "--lazy", root.toString());
    }

    void sync() {
        run("sync", "--file-system", root.toString());
    }

    /** Discards all data that has not reached the device. Every process that used the volume must have been killed. */
    void cutPower() {
        Path copy = image.resolveSibling("unpowered.img");
        // The kernel may write back during the copy, so repeat until the copy shows a single point in time.
        Await.until("a steady image", () -> {
            run("cp", "--sparse=always", image.toString(), copy.toString());
            return Files.mismatch(image, copy) < 0;
        });
        unmount();
        Await.unchecked(() -> Files.move(copy, image, StandardCopyOption.REPLACE_EXISTING));
        mount();
    }

    /** Runs a check while a background thread keeps the volume full, also taking any space that becomes free. */
    void whileFull(Runnable check) {
        Path filler = root.resolve("filler");
        AtomicBoolean done = new AtomicBoolean();
        fill(filler);
        CompletableFuture<Void> refiller = CompletableFuture.runAsync(
                () -> {
                    while (!done.get()) {
                        Await.pause(Duration.ofMillis(200));
                        fill(filler);
                    }
                },
                task -> new Thread(task).start());
        try {
            check.run();
        } finally {
            done.set(true);
            refiller.join();
            Await.unchecked(() -> Files.deleteIfExists(filler));
        }
    }

    @Override
    public void close() {
        Workspace.attempt(new ProcessBuilder("umount", "--lazy", root.toString()), "");
        image.toFile().delete();
    }

    private void fill(Path filler) {
        for (int pieceBytes : new int[] {1 << 20, 1 << 12}) {
            try (OutputStream out = new FileOutputStream(filler.toFile(), true)) {
                byte[] bytes = new byte[pieceBytes];
                // The size limit protects the machine's own disk in case the volume is not mounted.
                while (Files.size(filler) < Files.size(image)) {
                    out.write(bytes);
                }
                throw new AssertionError(root + " does not fill up");
            } catch (IOException full) {
                if (!String.valueOf(full.getMessage()).contains("No space")) {
                    throw new AssertionError(full);
                }
            }
        }
    }

    private static void run(String... command) {
        Workspace.run(new ProcessBuilder(command), "");
    }
}
