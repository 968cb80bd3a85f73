package dev.cistern.runtime.consumer;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.ReadRequest;
import dev.cistern.api.admin.RecordQuery;
import dev.cistern.api.admin.RecordStream;
import dev.cistern.api.filter.FilterEngine;
import dev.cistern.api.filter.FilterRules;
import dev.cistern.api.filter.TableFilter;
import dev.cistern.api.format.RecordFormat;
import dev.cistern.api.format.RecordOrigin;
import dev.cistern.api.format.RecordRenderer;
import dev.cistern.api.model.Op;
import dev.cistern.api.model.TableSchema;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.Order;
import dev.cistern.api.storage.RecordFilter;
import dev.cistern.runtime.search.Offsets;
import dev.cistern.runtime.search.RecordSearch;
import dev.cistern.runtime.services.MissingBundleErrors;
import dev.cistern.runtime.services.ServiceSet;
import dev.cistern.runtime.snapshot.GapRepairs;
import dev.cistern.runtime.state.SourceKindState;
import org.jspecify.annotations.Nullable;

/** Turns a consumer's read request into a stream: chooses its format, its filter and its start offset. */
public final class RecordStreams {
    private static final String NATIVE_FORMAT = "json";

    private RecordStreams() {}

    public static RecordStream open(String store, ChangeLog log, ReadRequest request, ServiceSet services) {
        checkLogId(log, request.logId());
        RecordFormat format = formatOf(request.format(), services);
        RecordOrigin origin = SourceKindState.originOf(store, log);
        RecordRenderer renderer = format.newRenderer(origin);
        return new RenderedStream(
                log.id(),
                rangeOf(log, request, services),
                format.name(),
                format.omitsRepairedGaps() ? withoutRepairedGaps(renderer, log) : renderer,
                request.limit());
    }

    public static TableFilter compile(FilterRules tables, ServiceSet services) {
        return tables.includesEverything()
                ? TableFilter.EVERYTHING
                : services.first(FilterEngine.class)
                        .orElseThrow(MissingBundleErrors::filter)
                        .compile(tables);
    }

    public static void checkLogId(ChangeLog log, @Nullable String expected) {
        if (expected != null && !expected.equals(log.id())) {
            throw CisternException.conflict(
                    "The store's log is " + log.id() + ", not " + expected
                            + ": it was made anew, and old offsets mean nothing in it",
                    "Reload the consumer's data, and read from earliest with the new log's id");
        }
    }

    public static CisternException unknownConsumer(String id) {
        return CisternException.notFound(
                "The consumer " + id + " has no offset", "Store an offset for it, or give from to say where to start");
    }

    public static RecordFormat formatOf(@Nullable String name, ServiceSet services) {
        return services.format(requireNonNullElse(name, NATIVE_FORMAT)).orElseThrow(MissingBundleErrors::formats);
    }

    private static RecordRenderer withoutRepairedGaps(RecordRenderer renderer, ChangeLog log) {
        return (record, out) -> {
            TableSchema schema = record.schema();
            if (record.op() != Op.GAP
                    || !GapRepairs.isCoveredBySnapshot(log, schema == null ? null : schema.table(), record.offset())) {
                renderer.render(record, out);
            }
        };
    }

    private static RecordRange rangeOf(ChangeLog log, ReadRequest request, ServiceSet services) {
        RecordQuery query = request.query();
        Order order = request.order();
        if (request.follow() && (order == Order.NEWEST_FIRST || query.until() != null || query.key() != null)) {
            throw CisternException.invalid(
                    "follow cannot be combined with key, until or a descending order",
                    "Leave it out, and ask again from the offset at which the response ends");
        }
        TableFilter tables = compile(query.tables(), services);
        long from = startOffset(log, request);
        long to = request.follow() ? Long.MAX_VALUE : Math.max(from, Offsets.endOf(log, query));
        if (!query.isSearch() && order == Order.OLDEST_FIRST) {
            return new RecordRange(
                    log::cursorAt, from, to, order, query.tables().includesEverything() ? null : tables);
        }
        RecordFilter found = RecordSearch.filterOf(log, query, tables);
        // The terms are of the tables that the log has now, and a follower must also see later ones.
        RecordFilter filter = request.follow() ? new RecordFilter(null, found.test()) : found;
        return order == Order.OLDEST_FIRST
                ? new RecordRange(offset -> log.search(filter, offset, to, order), from, to, order, null)
                : new RecordRange(offset -> log.search(filter, from, offset, order), to, from, order, null);
    }

    private static long startOffset(ChangeLog log, ReadRequest request) {
        RecordQuery query = request.query();
        String consumer = request.consumer();
        Long stored = consumer == null ? null : log.consumerOffsets().get(consumer);
        if (stored == null && consumer != null && query.from() == null && query.since() == null) {
            throw unknownConsumer(consumer);
        }
        return stored == null ? Offsets.startOf(log, query) : stored;
    }
}
