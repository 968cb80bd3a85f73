package dev.cistern.inspector;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.reader.Source;
import dev.cistern.api.settings.Settings;
import dev.cistern.binlog.connection.MySqlEndpoint;
import dev.cistern.common.url.SourceUrl;
import dev.cistern.inspector.scan.BinlogRange;
import dev.cistern.inspector.scan.ScanOptions;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that all commands share. Picocli sets the fields. */
final class Options {
    private static final Pattern TIME =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[ T]+(\\d\\d?)(:\\d\\d[\\d:.]*) *(Z|[+-][\\d:]+)?)?");

    @Parameters(
            paramLabel = "FILE",
            arity = "1..*",
            description = "Binlogs or relay logs, gzipped or not, or folders of them.")
    List<String> files = List.of();

    @Option(
            names = {"-j", "--start-position"},
            paramLabel = "N",
            description = "Start at this offset of the first file.")
    String startPosition = "";

    @Option(names = "--stop-position", paramLabel = "N", description = "Stop before this offset of the last file.")
    String stopPosition = "";

    @Option(
            names = "--start-datetime",
            paramLabel = "TIME",
            description =
                    "Start at the first transaction from this time on: '2026-03-01 10:00:00' in the local zone, or with Z or an offset.")
    String startTime = "";

    @Option(
            names = "--stop-datetime",
            paramLabel = "TIME",
            description = "Stop before the first transaction from this time on.")
    String stopTime = "";

    @Option(names = "--include", paramLabel = "GLOBS", description = "Only these tables, such as shop.*,crm.customers.")
    List<String> include = new ArrayList<>();

    @Option(names = "--exclude", paramLabel = "GLOBS", description = "Leave out these tables.")
    List<String> exclude = new ArrayList<>();

    @Option(
            names = "--url",
            paramLabel = "URL",
            description =
                    "Ask mysql://user:password@host:port for the columns that the files do not name. The password may be in MYSQL_PWD instead.")
    String url = "";

    @Option(
            names = "--schema-file",
            paramLabel = "FILE",
            description =
                    "Read column definitions from this file of CREATE TABLE statements, as of the first binlog's start.")
    String schemaFile = "";

    @Option(names = "--json", description = "Print one JSON object per line.")
    boolean json;

    ScanOptions scanOptions(Path workingFolder, Supplier<FilterEngine> filters) {
        FilterRules rules = FilterRules.ofTables(String.join(",", include), String.join(",", exclude));
        BinlogRange range = new BinlogRange(
                startPosition.isBlank() ? 0 : position("--start-position", startPosition),
                stopPosition.isBlank() ? Long.MAX_VALUE : position("--stop-position", stopPosition),
                startTime.isBlank() ? Long.MIN_VALUE : epochSecond("--start-datetime", startTime),
                stopTime.isBlank() ? Long.MAX_VALUE : epochSecond("--stop-datetime", stopTime));
        Optional<TableFilter> filter = rules.includesEverything()
                ? Optional.empty()
                : Optional.of(filters.get().compile(rules));
        return ScanOptions.of(
                files.stream().map(file -> path(workingFolder, file)).toList(), range, filter);
    }

    Optional<Path> schemaFile(Path workingFolder) {
        return schemaFile.isEmpty() ? Optional.empty() : Optional.of(path(workingFolder, schemaFile));
    }

    Optional<MySqlEndpoint> server() {
        if (url.isBlank()) {
            return Optional.empty();
        }
        SourceUrl parts = SourceUrl.tryParse(url.strip())
                .filter(parsed -> parsed.scheme().matches("mysql|mariadb")
                        && !parsed.user().isEmpty()
                        && parsed.otherServers().isEmpty())
                .orElseThrow(() -> CisternException.invalid(
                        "--url is not a server's URL with a user", "Write it as mysql://user:password@host:3306"));
        String password =
                parts.password().isEmpty() ? requireNonNullElse(System.getenv("MYSQL_PWD"), "") : parts.password();
        return Optional.of(MySqlEndpoint.of(new Source(
                parts.scheme(),
                parts.host(),
                parts.port(),
                parts.path(),
                parts.options(),
                parts.user(),
                password,
                "",
                new Settings(Map.of()))));
    }

    private static Path path(Path workingFolder, String name) {
        try {
            return name.equals("-") ? Path.of("/dev/stdin") : workingFolder.resolve(name);
        } catch (InvalidPathException e) {
            throw CisternException.invalid(name + " is not a valid path here", "Use a UTF-8 locale")
                    .because(e);
        }
    }

    private static long position(String option, String argument) {
        String text = argument.strip();
        if (!text.matches("\\d{1,18}|0[xX]\\p{XDigit}{1,15}")) {
            throw CisternException.invalid(option + " cannot be '" + text + "'", "Give an offset such as 764 or 0x2fc");
        }
        return text.matches("\\d+") ? Long.parseLong(text) : Long.decode(text);
    }

    private static long epochSecond(String option, String argument) {
        Matcher time = TIME.matcher(argument.strip());
        try {
            if (!time.matches()) {
                throw new DateTimeException(argument);
            }
            LocalTime clock = time.group(2) == null
                    ? LocalTime.MIDNIGHT
                    : LocalTime.parse((time.group(2).length() == 1 ? "0" : "") + time.group(2) + time.group(3));
            ZoneId zone = time.group(4) == null ? ZoneId.systemDefault() : ZoneOffset.of(time.group(4));
            return ZonedDateTime.of(LocalDate.parse(time.group(1)), clock, zone).toEpochSecond();
        } catch (DateTimeException e) {
            throw CisternException.invalid(
                            option + " cannot be '" + argument + "'",
                            "Give a time such as '2026-03-01 10:00:00' or 2026-03-01T10:00:00Z")
                    .because(e);
        }
    }
}
