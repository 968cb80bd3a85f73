package dev.cistern.itests.bench;

/** The result of one pass over a backlog, measured from the arrival of its first rows to the arrival of its last. */
record DrainResult(double rowsPerSecond, double cpuSecondsPerMillion, double peakMegabytes) {
    static DrainResult of(double rows, ResourceUsage used) {
        return new DrainResult(rows / used.seconds(), used.cpuSeconds() * 1e6 / rows, used.peakMegabytes());
    }
}
