package dev.cistern.itests.bench;

import dev.cistern.itests.harness.Await;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The resources that a process has used up to one moment. Metrics that come from /proc are NaN on systems without it.
 */
record ResourceUsage(double seconds, double cpuSeconds, double bytesRead, double bytesWritten, double peakMegabytes) {
    static ResourceUsage of(ProcessHandle process) {
        return new ResourceUsage(
                System.nanoTime() / 1e9,
                process.info().totalCpuDuration().orElseThrow().toNanos() / 1e9,
                procValue(process, "io", "rchar"),
                procValue(process, "io", "write_bytes"),
                procValue(process, "status", "VmHWM") / 1024);
    }

    /** Like {@link #of}, but adds the CPU time of running child processes, such as PostgreSQL's backends. */
    static ResourceUsage ofAll(ProcessHandle process) {
        ResourceUsage own = of(process);
        double children = process.descendants()
                .flatMap(child -> child.info().totalCpuDuration().stream())
                .mapToDouble(time -> time.toNanos() / 1e9)
                .sum();
        return new ResourceUsage(
                own.seconds, own.cpuSeconds + children, own.bytesRead, own.bytesWritten, own.peakMegabytes);
    }

    ResourceUsage since(ResourceUsage start) {
        return new ResourceUsage(
                seconds - start.seconds,
                cpuSeconds - start.cpuSeconds,
                bytesRead - start.bytesRead,
                bytesWritten - start.bytesWritten,
                peakMegabytes);
    }

    private static double procValue(ProcessHandle process, String file, String name) {
        Path path = Path.of("/proc", String.valueOf(process.pid()), file);
        Matcher line = Pattern.compile("(?m)^" + name + ":\\s*(\\d+)")
                .matcher(Files.exists(path) ? Await.unchecked(() -> Files.readString(path)) : "");
        return line.find() ? Long.parseLong(line.group(1)) : Double.NaN;
    }
}
