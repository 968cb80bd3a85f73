package dev.cistern.runtime.store;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.SourceCheck;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.api.reader.Survey;
import dev.cistern.common.state.InMemoryReaderState;
import dev.cistern.runtime.config.Secrets;
import dev.cistern.runtime.config.StoreConfig;
import dev.cistern.runtime.filter.CaptureFilter;
import dev.cistern.runtime.services.MissingBundleErrors;
import dev.cistern.runtime.services.PluginCatalogue;
import dev.cistern.runtime.services.ServiceSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks a reader to check a source's prerequisites, and applies the store's filter to the tables that it finds. */
final class SourceChecks {
    private static final int MAX_LISTED = 1000;

    private SourceChecks() {}

    /**
     * Runs the check. It works on a copy of the filter's state, and so changes nothing.
     *
     * @param state returns the entries of the log's state under a prefix; there are none for a new store
     */
    static SourceCheck run(
            StoreConfig config,
            String logId,
            Function<String, Map<String, byte[]>> state,
            ServiceSet services,
            PluginCatalogue catalogue) {
        String scheme = config.source().scheme();
        ReaderProvider reader =
                services.reader(scheme).orElseThrow(() -> MissingBundleErrors.reader(scheme, catalogue));
        Map<String, @Nullable String> warnings = new TreeMap<>();
        CaptureFilter filter = CaptureFilter.open(
                services.first(FilterEngine.class).orElseThrow(MissingBundleErrors::filter),
                config.rules(),
                prefix -> {
                    ReaderState scratch = new InMemoryReaderState();
                    state.apply(prefix).forEach((key, value) -> scratch.put(key.substring(prefix.length()), value));
                    return scratch;
                },
                warnings::put);
        Survey survey = reader.survey(config.source(), filter.tables()::contains, logId);
        Map<Boolean, List<TableId>> byMatch =
                survey.tables().stream().collect(Collectors.partitioningBy(filter.tables()::contains));
        List<TableId> included = requireNonNull(byMatch.get(true));
        List<TableId> excluded = requireNonNull(byMatch.get(false));
        List<Prerequisite> prerequisites = new ArrayList<>(survey.prerequisites());
        if (!survey.tables().isEmpty()) {
            prerequisites.add(Prerequisite.ok(
                            "Tables", included.size() + " of " + survey.tables().size() + " match")
                    .orAdvise(
                            !included.isEmpty(),
                            "Nothing is captured until a table matches; check include and exclude."));
            try {
                filter.patterns().checkSource(survey.tables(), survey::columns);
                warnings.values().stream()
                        .filter(Objects::nonNull)
                        .forEach(text -> prerequisites.add(
                                new Prerequisite("Filter", Prerequisite.Outcome.ADVICE, text, List.of())));
            } catch (CisternException e) {
                prerequisites.add(Prerequisite.failed("Filter", e));
            }
        } else if (prerequisites.stream()
                .anyMatch(prerequisite -> prerequisite.outcome() == Prerequisite.Outcome.FAILED)) {
            Secrets.passwordHint(config.source().password())
                    .ifPresent(hint -> prerequisites.add(
                            new Prerequisite("Password", Prerequisite.Outcome.ADVICE, hint + ".", List.of())));
        }
        return new SourceCheck(
                prerequisites.stream().noneMatch(prerequisite -> prerequisite.outcome() == Prerequisite.Outcome.FAILED),
                prerequisites,
                included.size(),
                excluded.size(),
                Stream.concat(listed(included, true), listed(excluded, false)).toList());
    }

    private static Stream<SourceCheck.Match> listed(List<TableId> tables, boolean included) {
        return tables.stream()
                .map(TableId::toString)
                .sorted()
                .limit(MAX_LISTED)
                .map(name -> new SourceCheck.Match(name, included));
    }
}
