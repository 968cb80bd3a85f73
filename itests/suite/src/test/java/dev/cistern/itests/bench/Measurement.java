package dev.cistern.itests.bench;

import dev.cistern.itests.harness.Await;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One drain of a backlog, from the moment its first rows were through to the moment its last were. */
record Measurement(double rowsPerSecond, double cpuSecondsPerMillion, double peakMegabytes) {
    /** An engine's process at one moment. */
    record Sample(long rows, long nanos, Duration cpu) {
        static Sample of(ProcessHandle process, long rows) {
            return new Sample(
                    rows, System.nanoTime(), process.info().totalCpuDuration().orElseThrow());
        }
    }

    static Measurement between(Sample first, Sample last, ProcessHandle process) {
        double rows = last.rows - first.rows;
        return new Measurement(
                rows * 1e9 / (last.nanos - first.nanos),
                last.cpu.minus(first.cpu).toNanos() / rows / 1e3,
                peakMegabytes(process));
    }

    static Measurement median(List<Measurement> runs) {
        return new Measurement(
                median(runs, Measurement::rowsPerSecond),
                median(runs, Measurement::cpuSecondsPerMillion),
                median(runs, Measurement::peakMegabytes));
    }

    private static double median(List<Measurement> runs, ToDoubleFunction<Measurement> figure) {
        return runs.stream().mapToDouble(figure).sorted().toArray()[runs.size() / 2];
    }

    /** The resident high-water mark, where the system has one. */
    private static double peakMegabytes(ProcessHandle process) {
        Path status = Path.of("/proc", String.valueOf(process.pid()), "status");
        Matcher peak = Pattern.compile("VmHWM:\\s*(\\d+)")
                .matcher(Files.exists(status) ? Await.unchecked(() -> Files.readString(status)) : "");
        return peak.find() ? Long.parseLong(peak.group(1)) / 1024.0 : Double.NaN;
    }
}
