import { query } from "../core/api.js";
import { count, parseStart, plural, time } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { readRecords } from "../core/records.js";
import { h, tags, useRef } from "../core/ui.js";
import { empty, field, loaded } from "../parts/basics.js";
import { transactions } from "../parts/change.js";

const { a, button, div, form, section, span } = tags;

const PAGE = 100;
const FOLLOW_MILLIS = 700;

/** With a table filter and no start, this many of the latest records are searched. */
const FILTERED_LOOKBACK = 5000;

const address = (store, parameters) => `#/stores/${store.name}/records${query(parameters)}`;

const nearEnd = (store, include) =>
    Math.max(store.firstOffset, store.nextOffset - (include ? FILTERED_LOOKBACK : PAGE));

const nothing = (text) => section({ class: "card" }, empty("No records here", text));

function Page({ store, parameters: { from, since, include } }) {
    const latest = !from && !since;
    const wanted = latest
        ? { from: nearEnd(store, include), limit: include ? FILTERED_LOOKBACK : PAGE }
        : { from, since, limit: PAGE };
    const page = useLoad(query({ log: store.logId, from, since, include }), (signal) =>
        readRecords(store.name, { ...wanted, include }, PAGE, signal),
    );
    return loaded(page, ({ records, next }) => {
        const first = records[0]?.offset ?? next;
        const link = (text, offset, possible) =>
            possible && a({ class: "button", href: address(store, { from: offset, include }) }, text);
        const pager = div(
            { class: "pager" },
            span(
                { class: "muted" },
                records.length > 0 &&
                    `Offsets ${count(first)} to ${count(records.at(-1).offset)}, of ${count(store.nextOffset)}`,
            ),
            link("Earliest", "earliest", first > store.firstOffset),
            link("Earlier", Math.max(store.firstOffset, first - PAGE), first > store.firstOffset),
            link("Later", next, next < store.nextOffset),
        );
        const groups = transactions(records);
        const hint =
            latest && include
                ? "None of the latest records matches. Start earlier."
                : "Start earlier, or follow live and change a row in the source.";
        return [pager, groups.length > 0 ? groups : nothing(hint)];
    });
}

/** Follows the log by polling. Each poll reads only the newest records, so a busy store cannot overload the page. */
function Live({ store, parameters: { include } }) {
    const current = useRef();
    current.current = store;
    const seen = useRef({ records: [], next: null, skipped: 0 });
    const poll = async (signal) => {
        const previous = seen.current;
        // The server skips other tables quickly. With a filter, the view therefore continues from its last offset, and
        // jumps ahead only if the matching tables alone produce more than a page per poll.
        const keepsUp = include && previous.next !== null && !previous.flooded;
        const from = Math.max(
            previous.next ?? 0,
            keepsUp ? current.current.firstOffset : nearEnd(current.current, include),
        );
        const { records, dropped, next } = await readRecords(
            store.name,
            { from, include, limit: include ? FILTERED_LOOKBACK : PAGE },
            PAGE,
            signal,
        );
        const missed = previous.next === null ? 0 : from - previous.next + dropped;
        seen.current = {
            records: [...(missed > 0 ? [] : previous.records), ...records].slice(-PAGE),
            next,
            skipped: previous.skipped + missed,
            flooded: dropped > 0,
        };
        return seen.current;
    };
    return loaded(useLoad(store.logId, poll, FOLLOW_MILLIS), ({ records, skipped }) => {
        const groups = transactions(records).reverse();
        const status = `Live, newest first${skipped > 0 ? `; ${plural(skipped, "record")} came too fast to show` : ""}`;
        return [
            div({ class: "pager" }, span({ class: "muted" }, span({ class: "light good" }), status)),
            groups.length > 0 ? groups : nothing("Waiting for the next change."),
        ];
    });
}

export function Records({ store, parameters }) {
    const { from, since, include, follow } = parameters;
    const submit = (event) => {
        event.preventDefault();
        const values = Object.fromEntries(new FormData(event.target));
        const start = event.submitter?.name === "follow" ? { follow: follow ? "" : "1" } : parseStart(values.start);
        location.hash = address(store, { ...start, include: values.include.trim() });
    };
    return [
        form(
            { class: "toolbar", key: query(parameters), onSubmit: submit },
            field("Start at", {
                name: "start",
                defaultValue: since ? time(since) : from,
                placeholder: "an offset or a time; the latest if empty",
            }),
            field("Tables", {
                name: "include",
                defaultValue: include,
                placeholder: "all, or such as shop.orders, crm.*",
            }),
            button("Show"),
            button({ name: "follow", class: "primary" }, follow ? "Stop following" : "Follow live"),
        ),
        h(follow ? Live : Page, { store, parameters, key: `${store.logId} ${include}` }),
    ];
}
