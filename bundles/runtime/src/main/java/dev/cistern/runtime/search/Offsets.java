package dev.cistern.runtime.search;

import static java.util.Objects.requireNonNullElse;

import dev.cistern.api.CisternException;
import dev.cistern.api.admin.RecordQuery;
import dev.cistern.api.model.LogRecord;
import dev.cistern.api.model.Op;
import dev.cistern.api.settings.Times;
import dev.cistern.api.storage.ChangeLog;
import dev.cistern.api.storage.LogCursor;
import dev.cistern.api.storage.Order;
import dev.cistern.api.storage.RecordFilter;
import dev.cistern.api.storage.SearchTerms;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Turns the offsets, words and times by which users name a point of a log into offsets. */
public final class Offsets {
    private Offsets() {}

    /** Resolves where a consumer is to go on: an offset, earliest, latest or a time. */
    public static long of(ChangeLog log, String position) {
        if (isTime(position)) {
            return log.offsetAt(parseTime("The time", position));
        }
        return parseOffset(log, position)
                .orElseThrow(() -> CisternException.invalid(
                        "A consumer cannot be at '" + position + "'",
                        "Give an offset from 0 up, earliest, latest, or a time such as 2026-03-01T10:00:00Z"));
    }

    /** Resolves the first offset of a query's range. */
    public static long startOf(ChangeLog log, RecordQuery query) {
        String from = query.from();
        String since = query.since();
        if (from != null && since != null) {
            throw CisternException.invalid("from and since both say where to start", "Give one of them");
        }
        if (since != null) {
            return log.offsetAt(parseTime("since", since));
        }
        return parseOffset(log, requireNonNullElse(from, "earliest"))
                .orElseThrow(() -> CisternException.invalid(
                        "from cannot be '" + from + "'", "Give an offset, earliest or latest"));
    }

    /** Resolves the offset before which a query's range ends, which is at most the log's current end. */
    public static long endOf(ChangeLog log, RecordQuery query) {
        String since = query.since();
        String until = query.until();
        if (since != null
                && until != null
                && isTime(until)
                && parseTime("until", until).isBefore(parseTime("since", since))) {
            throw CisternException.invalid("until is earlier than since", "Swap them, or check their time zones");
        }
        long end = log.status().nextOffset();
        return until == null ? end : Math.min(end, before(log, "until", until));
    }

    /** Resolves {@code at} to the start of a transaction, or to the log's end. */
    static long ofPastState(ChangeLog log, String at) {
        long offset = before(log, "at", at);
        LogRecord next = log.cursorAt(offset).next();
        if (next == null) {
            return offset;
        }
        long micros = next.transaction().timeMicros();
        if (isTime(at)
                && offset == log.status().firstOffset()
                && microsOf(parseTime("at", at)) < micros - micros % 1000) {
            throw CisternException.conflict(
                    "The log starts at " + Instant.ofEpochMilli(micros / 1000) + ", after " + at.strip(),
                    "Give a time from then on");
        }
        return next.op() == Op.BEGIN ? offset : beginOf(log, next.transaction().id(), offset);
    }

    /** The offset of the {@code begin} record of the transaction that contains an offset. */
    public static long beginOf(ChangeLog log, String transaction, long offset) {
        LogRecord begin = log.search(
                        frameOf(transaction, Op.BEGIN), log.status().firstOffset(), offset + 1, Order.NEWEST_FIRST)
                .next();
        return begin == null ? log.status().firstOffset() : begin.offset();
    }

    /** The offset after the {@code commit} record of the transaction that contains an offset. */
    public static long afterCommitOf(ChangeLog log, String transaction, long offset) {
        LogCursor commit = log.search(frameOf(transaction, Op.COMMIT), offset, Long.MAX_VALUE, Order.OLDEST_FIRST);
        commit.next();
        return commit.nextOffset();
    }

    static boolean isTime(String position) {
        return position.strip().matches("\\d{4}-.*");
    }

    static Instant parseTime(String subject, String text) {
        // An unescaped plus arrives from a URL as a space.
        return Times.parse(text)
                .or(() -> Times.parse(text.strip().replaceFirst(" (\\d\\d:\\d\\d)$", "+$1")))
                .orElseThrow(() -> CisternException.invalid(
                        subject + " cannot be '" + text + "'",
                        "Give a time with its zone, such as 2026-03-01T10:00:00Z"));
    }

    static long microsOf(Instant time) {
        return TimeUnit.MICROSECONDS.convert(Duration.between(Instant.EPOCH, time.plusNanos(999)));
    }

    private static long before(ChangeLog log, String subject, String position) {
        if (isTime(position)) {
            return afterChangesBefore(log, parseTime(subject, position));
        }
        return parseOffset(log, position)
                .orElseThrow(() -> CisternException.invalid(
                        subject + " cannot be '" + position + "'",
                        "Give an offset, or a time such as 2026-03-01T10:00:00Z"));
    }

    /**
     * A snapshot's transactions carry the time at which they were stored. If the store was behind its source, older
     * changes follow them, so the first transaction of a later time need not be the end.
     */
    private static long afterChangesBefore(ChangeLog log, Instant time) {
        long end = log.offsetAt(time);
        LogRecord first = log.cursorAt(end).next();
        if (first == null || first.transaction().isFromSource()) {
            return end;
        }
        Set<Long> terms =
                RecordSelector.termsOf(log.keyDefinitions(table -> true), EnumSet.complementOf(EnumSet.of(Op.READ)));
        RecordFilter fromSource = new RecordFilter(
                terms, record -> record.schema() != null && record.transaction().isFromSource());
        LogCursor changes = log.search(fromSource, end, log.status().nextOffset(), Order.OLDEST_FIRST);
        long micros = microsOf(time);
        String lastTransaction = null;
        for (LogRecord change = changes.next();
                change != null && change.transaction().timeMicros() < micros;
                change = changes.next()) {
            lastTransaction = change.transaction().id();
            end = change.offset();
        }
        return lastTransaction == null ? end : afterCommitOf(log, lastTransaction, end);
    }

    private static RecordFilter frameOf(String transaction, Op op) {
        return new RecordFilter(Set.of(SearchTerms.ofTransaction(transaction)), record -> record.op() == op);
    }

    private static OptionalLong parseOffset(ChangeLog log, String position) {
        return switch (position.toLowerCase(Locale.ROOT)) {
            case "earliest" -> OptionalLong.of(log.status().firstOffset());
            case "latest" -> OptionalLong.of(log.status().nextOffset());
            default -> position.matches("\\d{1,18}") ? OptionalLong.of(Long.parseLong(position)) : OptionalLong.empty();
        };
    }
}
