import { count, plural, time } from "../core/format.js";
import { tabAddress } from "../core/links.js";
import { h, tags, useState } from "../core/ui.js";
import { badge } from "./basics.js";

const { a, article, button, code, div, em, header, li, mark, ol, pre, span, strong, table, tbody, td, th, thead, tr } =
    tags;

const SHORT_CHARACTERS = 200;
const FIRST_COLUMNS = 12;
const TONES = { insert: "good", read: "good", update: "busy", delete: "bad", truncate: "bad", gap: "warn" };
const MEANINGS = {
    derived: "The source did not log this change. It is a cascade, or a difference that a repair found",
    untrusted: "The source did not send this value, so the row's real value may have been different",
    unchanged: "The source did not send this value, since it did not change",
    fetched: "This value was looked up later, and may be newer than the change",
};

const note = (kind) => span({ class: "tag", title: MEANINGS[kind] }, kind);

export function Value({ value: { kind, start, length } }) {
    const [long, setLong] = useState(false);
    if (kind === "null" || length === 0) {
        return em({ class: "muted" }, kind === "null" ? "NULL" : "empty");
    }
    const text = long ? start : start.slice(0, SHORT_CHARACTERS);
    const toggle = button(
        { class: "link", onClick: () => setLong(!long) },
        long ? "less" : `${count(length)} characters`,
    );
    return span(
        { class: `value ${kind}` },
        text,
        text.length < length && "…",
        length > SHORT_CHARACTERS && [" ", toggle],
    );
}

function cell(column, side) {
    const value = column[side] && h(Value, { value: column[side] });
    const notes = (side === "before" ? ["untrusted"] : ["unchanged", "fetched"]).filter((kind) => column[kind]);
    return td({ class: side }, column.changed ? mark(value) : value, notes.map(note));
}

/** `leading` is how many of the first columns show although they have not changed. */
function Row({ record: { op, columns }, leading }) {
    const [all, setAll] = useState(false);
    const visible = columns.filter((column, index) => all || index < leading || column.changed || column.isKey);
    const sides = op === "update" ? ["before", "after"] : [op === "delete" ? "before" : "after"];
    const line = (column) =>
        tr(
            th({ scope: "row" }, column.name, column.isKey && span({ class: "tag" }, "key")),
            sides.map((side) => cell(column, side)),
        );
    return div(
        table(
            { class: "images" },
            thead(
                tr(
                    th({ scope: "col" }, "Column"),
                    sides.map((side) => th({ scope: "col" }, side)),
                ),
            ),
            tbody(visible.map(line)),
        ),
        visible.length < columns.length &&
            button(
                { class: "link", onClick: () => setAll(true) },
                `${plural(columns.length - visible.length, "more column")}`,
            ),
    );
}

const isRowChange = ({ op }) => ["insert", "update", "delete"].includes(op);

const opBadge = (record) => span(badge(TONES[record.op] ?? "off", record.op), record.derived && note("derived"));

function details(record, leading) {
    return record.columns.length > 0
        ? h(Row, { record, leading })
        : div(record.text && pre(h(Value, { value: record.text })));
}

function change(store, record) {
    return div(
        { class: "change", key: record.offset },
        div(
            { class: "about" },
            opBadge(record),
            strong(record.table),
            span({ class: "muted" }, `offset ${count(record.offset)}`),
            record.key &&
                a({ href: tabAddress(store.name, "records", { include: record.pattern, key: record.key }) }, "History"),
        ),
        details(record, FIRST_COLUMNS),
    );
}

function transaction(store, records, filtered) {
    const [first] = records;
    const changes = records.filter((record) => record.op !== "begin" && record.op !== "commit");
    const whole = first.op === "begin" && records.at(-1).op === "commit";
    const extent = whole
        ? plural(changes.length, "change")
        : filtered
          ? plural(changes.length, "matching change")
          : `${plural(changes.length, "change")} of a longer transaction`;
    return (
        changes.length > 0 &&
        article(
            { class: "card transaction", key: first.offset },
            header(
                strong(time(first.time)),
                code(a({ href: tabAddress(store.name, "records", { tx: first.tx, from: "earliest" }) }, first.tx)),
                span({ class: "muted" }, extent),
                changes.some(isRowChange) && a({ href: tabAddress(store.name, "undo", { tx: first.tx }) }, "Undo…"),
            ),
            changes.map((record) => change(store, record)),
        )
    );
}

/** Renders records in log order, grouped by transaction. `filtered` says that a search has left some out. */
export function transactions(store, records, filtered) {
    const groups = [];
    for (const record of records) {
        if (record.op === "begin" || record.tx !== groups.at(-1)?.[0].tx) {
            groups.push([]);
        }
        groups.at(-1).push(record);
    }
    return groups.map((group) => transaction(store, group, filtered)).filter(Boolean);
}

/** Renders one row's changes, newest first. An update shows only the key and what differs. */
export function timeline(store, records) {
    const entry = (record) => {
        const row = { include: record.pattern, key: record.key };
        return li(
            { class: `change ${TONES[record.op] ?? "off"}`, key: record.offset },
            div(
                { class: "about" },
                strong(time(record.time)),
                opBadge(record),
                span({ class: "muted" }, `${record.table} · offset ${count(record.offset)}`),
                a({ href: tabAddress(store.name, "records", { tx: record.tx, from: "earliest" }) }, "Its transaction"),
                isRowChange(record) &&
                    a({ href: tabAddress(store.name, "undo", { ...row, tx: record.tx }) }, "Undo this change…"),
            ),
            details(record, record.op === "update" ? 0 : FIRST_COLUMNS),
        );
    };
    return records.length === 0
        ? []
        : [ol({ class: "card timeline", "aria-label": "History" }, records.toReversed().map(entry))];
}
