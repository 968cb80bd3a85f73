package dev.cistern.itests.bench;

/** One pass over a backlog, from the moment its first rows were through to the moment its last were. */
record DrainResult(double rowsPerSecond, double cpuSecondsPerMillion, double peakMegabytes) {
    static DrainResult of(double rows, ResourceUsage used) {
        return new DrainResult(rows / used.seconds(), used.cpuSeconds() * 1e6 / rows, used.peakMegabytes());
    }
}
