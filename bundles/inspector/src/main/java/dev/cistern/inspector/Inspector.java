package dev.cistern.inspector;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.inspector.output.Output;
import dev.cistern.inspector.report.EventsReport;
import dev.cistern.inspector.report.SummaryReport;
import dev.cistern.inspector.report.TransactionsReport;
import dev.cistern.inspector.scan.BinlogScanner;
import dev.cistern.inspector.scan.Report;
import dev.cistern.inspector.scan.ScanOptions;
import dev.cistern.inspector.scan.SchemaResolver;
import dev.cistern.inspector.sql.SqlReport;
import java.nio.file.Path;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Parses a command line, and runs the report that it names. Both {@code bin/binlog} and the shell use it. */
@Command(
        name = "binlog",
        description = "Reads MySQL's and MariaDB's binlog files.",
        synopsisSubcommandLabel = "COMMAND")
final class Inspector {
    private static final int HELP_WIDTH = 110;

    private final Output output;
    private final Supplier<FilterEngine> filters;
    private final Path workingFolder;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    Inspector(Output output, Supplier<FilterEngine> filters, Path workingFolder) {
        this.output = output;
        this.filters = filters;
        this.workingFolder = workingFolder;
    }

    CommandLine commandLine() {
        return new CommandLine(this)
                .setExpandAtFiles(false)
                .setUsageHelpWidth(HELP_WIDTH)
                .setOverwrittenOptionsAllowed(true);
    }

    /** Runs one command. A wrong command line throws a {@link CisternException} of kind {@code INVALID}. */
    void run(String... arguments) {
        try {
            CommandLine.ParseResult parsed = commandLine().parseArgs(arguments);
            CommandLine.ParseResult last = parsed.hasSubcommand() ? parsed.subcommand() : parsed;
            if (last.isUsageHelpRequested() || parsed.isUsageHelpRequested()) {
                output.text(last.commandSpec().commandLine().getUsageMessage(CommandLine.Help.Ansi.OFF));
            } else if (!parsed.hasSubcommand()) {
                throw CisternException.invalid("Name a command: events, transactions, summary or sql", "See --help");
            } else {
                new CommandLine.RunLast().execute(parsed);
            }
        } catch (CommandLine.ParameterException e) {
            throw CisternException.invalid(String.valueOf(e.getMessage()).replaceAll("://.*@", "://***@"), "See --help")
                    .because(e);
        } catch (CommandLine.ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        } finally {
            output.flush();
        }
    }

    @Command(description = "Prints each event, indented by its nesting in its transaction.", sortOptions = false)
    void events(
            @Mixin Options options,
            @Option(
                            names = {"-v", "--verbose"},
                            description = "Show rows, and statements in full.")
                    boolean verbose) {
        scan(options, new EventsReport(output, options.json, verbose));
    }

    @Command(
            description = "Prints each transaction, with the positions at which it starts and ends.",
            sortOptions = false)
    void transactions(@Mixin Options options) {
        scan(options, new TransactionsReport(output, options.json));
    }

    @Command(
            description = "Prints totals, the busiest tables, and the largest and longest transactions.",
            sortOptions = false)
    void summary(
            @Mixin Options options,
            @Option(
                            names = "--top",
                            paramLabel = "N",
                            defaultValue = "10",
                            description = "How many tables and transactions to list; 10 by default.")
                    int top) {
        if (top < 1 || top > SummaryReport.MAX_TOP) {
            throw CisternException.invalid(
                    "--top cannot be " + top, "Give a number from 1 to " + SummaryReport.MAX_TOP);
        }
        scan(options, new SummaryReport(output, options.json, top));
    }

    @Command(description = "Prints SQL that replays the committed changes, or undoes them.", sortOptions = false)
    void sql(
            @Mixin Options options,
            @Option(names = "--flashback", description = "Undo the changes, the last one first.") boolean flashback) {
        try (SqlReport report = new SqlReport(output, options.json, flashback)) {
            scan(options, report);
        }
    }

    private void scan(Options options, Report report) {
        ScanOptions scanOptions = options.scanOptions(workingFolder, filters);
        try (SchemaResolver schemas =
                new SchemaResolver(scanOptions, options.server(), options.schemaFile(workingFolder))) {
            new BinlogScanner(scanOptions, schemas, report, output).run();
        }
    }
}
