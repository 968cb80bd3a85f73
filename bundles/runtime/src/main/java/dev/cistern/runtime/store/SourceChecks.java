package dev.cistern.runtime.store;

import static java.util.Objects.requireNonNull;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.SourceCheck;
import dev.cistern.api.admin.StoreState;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.model.TableId;
import dev.cistern.api.reader.Prerequisite;
import dev.cistern.api.reader.ReaderProvider;
import dev.cistern.api.reader.ReaderState;
import dev.cistern.api.reader.Source;
import dev.cistern.api.reader.Survey;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.common.state.InMemoryReaderState;
import dev.cistern.runtime.capture.Primary;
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
import java.util.Optional;
import java.util.TreeMap;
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
     * @param store empty if the settings are for a new store
     */
    static SourceCheck run(StoreConfig config, Optional<Store> store, ServiceSet services, PluginCatalogue catalogue) {
        String logId = store.map(known -> known.files().readMetadata().logId()).orElse("");
        String scheme = config.source().scheme();
        ReaderProvider reader =
                services.reader(scheme).orElseThrow(() -> MissingBundleErrors.reader(scheme, catalogue));
        Map<String, @Nullable String> warnings = new TreeMap<>();
        FilterEngine engine = services.first(FilterEngine.class).orElseThrow(MissingBundleErrors::filter);
        CaptureFilter filter = CaptureFilter.open(
                engine,
                config.rules(),
                config.source().settings(),
                prefix -> copyOfState(store, prefix),
                warnings::put);
        Source source;
        try {
            source = Primary.find(reader, config.source()).source();
        } catch (CisternException e) {
            return new SourceCheck(false, List.of(Prerequisite.failed("Primary", e)), 0, 0, List.of());
        }
        Survey survey = reader.survey(source, filter.tables()::contains, logId);
        Map<Boolean, List<TableId>> byMatch =
                survey.tables().stream().collect(Collectors.partitioningBy(filter.tables()::contains));
        List<TableId> included = requireNonNull(byMatch.get(true));
        List<TableId> excluded = requireNonNull(byMatch.get(false));
        List<Prerequisite> prerequisites = new ArrayList<>(survey.prerequisites());
        // A running store has just shown that its position is valid, and moves it during the check.
        store.filter(known -> !anyFailed(prerequisites) && known.status().state() != StoreState.RUNNING)
                .flatMap(Store::openLog)
                .flatMap(ChangeLog::position)
                .flatMap(position -> reader.checkPosition(source, logId, position))
                .ifPresent(prerequisites::add);
        if (!survey.tables().isEmpty()) {
            prerequisites.add(Prerequisite.ok(
                            "Tables", included.size() + " of " + survey.tables().size() + " match")
                    .orAdvise(
                            !included.isEmpty(),
                            "Nothing is captured until a table matches; check include and exclude."));
            try {
                filter.checkSource(survey.tables(), survey::columns);
                warnings.values().stream()
                        .filter(Objects::nonNull)
                        .forEach(text -> prerequisites.add(advice("Filter", text)));
            } catch (CisternException e) {
                prerequisites.add(Prerequisite.failed("Filter", e));
            }
        } else if (anyFailed(prerequisites)) {
            Secrets.passwordHint(config.source().password())
                    .ifPresent(hint -> prerequisites.add(advice("Password", hint + ".")));
        }
        List<SourceCheck.Match> matches =
                Stream.concat(listed(included, true), listed(excluded, false)).toList();
        return new SourceCheck(!anyFailed(prerequisites), prerequisites, included.size(), excluded.size(), matches);
    }

    private static ReaderState copyOfState(Optional<Store> store, String prefix) {
        ReaderState copy = new InMemoryReaderState();
        store.flatMap(Store::openLog)
                .map(log -> log.stateWithPrefix(prefix))
                .ifPresent(state -> state.forEach((key, value) -> copy.put(key.substring(prefix.length()), value)));
        return copy;
    }

    private static boolean anyFailed(List<Prerequisite> prerequisites) {
        return prerequisites.stream().anyMatch(prerequisite -> prerequisite.outcome() == Prerequisite.Outcome.FAILED);
    }

    private static Prerequisite advice(String subject, String text) {
        return new Prerequisite(subject, Prerequisite.Outcome.ADVICE, text, List.of());
    }

    private static Stream<SourceCheck.Match> listed(List<TableId> tables, boolean included) {
        return tables.stream()
                .map(TableId::toString)
                .sorted()
                .limit(MAX_LISTED)
                .map(name -> new SourceCheck.Match(name, included));
    }
}
