import { query } from "../core/api.js";
import { count, plural } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { tabAddress } from "../core/links.js";
import { readRecords } from "../core/records.js";
import { h, tags, useRef } from "../core/ui.js";
import { empty, loaded } from "../parts/basics.js";
import { timeline, transactions } from "../parts/change.js";
import { Toolbar } from "../parts/toolbar.js";

const { a, button, div, section, span } = tags;

const PAGE = 100;
const FOLLOW_MILLIS = 700;

/** Asking for these ops makes a page count matches, and not the begin and commit records around them. */
const TABLE_OPS = "insert,update,delete,truncate,ddl,statement,snapshot-begin,read,snapshot-end,gap,message";

const nothing = (text) => section({ class: "card" }, empty("No records here", text));

const filterOf = ({ include, key, op, tx }) => ({ include, key, op, tx });

const isFiltered = ({ include, op }) => Boolean(include || op);

/** Reads one page, and returns its records in log order. */
async function readPage(store, parameters, signal) {
    const op = parameters.op ?? (parameters.include && TABLE_OPS);
    const page = await readRecords(store.name, "records", { ...parameters, op, limit: PAGE }, PAGE, signal);
    return parameters.order === "desc" ? { ...page, records: page.records.toReversed() } : page;
}

/** A page starts at `from` or `since`. Without them it ends at `until`, or at the end of the log. */
function Page({ store, parameters }) {
    const { from, since, until, key } = parameters;
    const filter = filterOf(parameters);
    const forward = Boolean(from || since);
    const wanted = { ...filter, from, since, until, order: forward ? "asc" : "desc" };
    const page = useLoad(query({ ...wanted, log: store.logId }), (signal) => readPage(store, wanted, signal));
    return loaded(page, ({ records, next }) => {
        const [first, end] = records.length > 0 ? [records[0].offset, records.at(-1).offset + 1] : [next, next];
        const hasEarlier = (forward ? first : next) > store.firstOffset && from !== "earliest";
        const hasLater = forward ? next < store.nextOffset : Boolean(until);
        const link = (text, range) =>
            a({ class: "button", href: tabAddress(store.name, "records", { ...filter, ...range }) }, text);
        const pager = () =>
            div(
                { class: "pager" },
                span(
                    { class: "muted" },
                    records.length > 0 && `Offsets ${count(first)} to ${count(end - 1)}, of ${count(store.nextOffset)}`,
                ),
                hasEarlier && [link("Earliest", { from: "earliest" }), link("Earlier", { until: first })],
                hasLater && [link("Later", { from: end }), link("Latest", {})],
            );
        const groups = key ? timeline(store, records) : transactions(store, records, isFiltered(filter));
        const hint = Object.values(parameters).some(Boolean)
            ? "Nothing matches in this range of the log."
            : "Change a row in the source, and it shows here.";
        return groups.length > 0 ? [pager(), groups, pager()] : [pager(), nothing(hint)];
    });
}

/** Follows the log by polling. Each poll reads only the newest records, so a busy store cannot overload the page. */
function Live({ store, parameters }) {
    const current = useRef();
    current.current = store;
    const filter = filterOf(parameters);
    const seen = useRef({ records: [], end: null, skipped: 0 });
    const poll = async (signal) => {
        const previous = seen.current;
        const { firstOffset, nextOffset: until } = current.current;
        const from = Math.max(previous.end ?? 0, firstOffset);
        const { records, next } = await readPage(store, { ...filter, from, until, order: "desc" }, signal);
        const missed = previous.end === null ? 0 : next - from;
        seen.current = {
            records: [...(missed > 0 ? [] : previous.records), ...records].slice(-PAGE),
            end: Math.max(from, until),
            skipped: previous.skipped + missed,
        };
        return seen.current;
    };
    return loaded(useLoad(store.logId, poll, FOLLOW_MILLIS), ({ records, skipped }) => {
        const groups = filter.key
            ? timeline(store, records)
            : transactions(store, records, isFiltered(filter)).reverse();
        const missed = `; ${isFiltered(filter) ? "up to " : ""}${plural(skipped, "record")} came too fast to show`;
        return [
            div(
                { class: "pager" },
                span(
                    { class: "muted" },
                    span({ class: "light good" }),
                    `Live, newest first${skipped > 0 ? missed : ""}`,
                ),
            ),
            groups.length > 0 ? groups : nothing("Waiting for the next change."),
        ];
    });
}

export function Records({ store, parameters }) {
    const { follow } = parameters;
    return [
        h(
            Toolbar,
            { store, tab: "records", fields: ["include", "key", "op", "tx", "start", "until"], parameters },
            button({ class: "primary" }, "Show"),
            button({ name: "follow", value: follow ? "" : "1" }, follow ? "Stop following" : "Follow live"),
        ),
        h(follow ? Live : Page, { store, parameters, key: `${store.logId} ${query(filterOf(parameters))}` }),
    ];
}
