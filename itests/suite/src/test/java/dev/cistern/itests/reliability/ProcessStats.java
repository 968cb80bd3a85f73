package dev.cistern.itests.reliability;

import dev.cistern.itests.harness.Await;
import dev.cistern.itests.harness.Installation;
import dev.cistern.itests.harness.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Measures the memory, threads and open files of a running installation, through /proc and jcmd. */
record ProcessStats(Installation cistern) {
    long threads() {
        return status("Threads");
    }

    long residentMegabytes() {
        return status("VmRSS") >> 10;
    }

    long peakResidentMegabytes() {
        return status("VmHWM") >> 10;
    }

    /** Returns the number of open file descriptors, including sockets. */
    long openFiles() {
        return Await.unchecked(() -> {
            try (Stream<Path> files = Files.list(proc("fd"))) {
                return files.count();
            }
        });
    }

    /** Returns the heap in use after a full garbage collection. */
    double liveHeapMegabytes() {
        return number("Total\\s+\\d+\\s+(\\d+)", jcmd("GC.class_histogram")) / (double) (1 << 20);
    }

    /** Returns the number of threads that are serving an API request. */
    long requestThreads() {
        return Stream.of(jcmd("Thread.print").split("\n\n"))
                .filter(stack -> stack.contains("dev.cistern.http.ApiServlet.service"))
                .count();
    }

    /** Returns the number of threads in Jetty's pool, busy or idle. */
    long serverThreads() {
        return jcmd("Thread.print")
                .lines()
                .filter(line -> line.startsWith("\"qtp"))
                .count();
    }

    private long status(String name) {
        return number(name + ":\\s*(\\d+)", Await.unchecked(() -> Files.readString(proc("status"))));
    }

    private Path proc(String file) {
        return Path.of("/proc", String.valueOf(cistern.process().pid()), file);
    }

    private String jcmd(String command) {
        return Workspace.jcmd(cistern.process(), command);
    }

    private static long number(String pattern, String text) {
        Matcher found = Pattern.compile(pattern).matcher(text);
        if (!found.find()) {
            throw new IllegalStateException("There is no " + pattern + " in: " + text);
        }
        return Long.parseLong(found.group(1));
    }
}
