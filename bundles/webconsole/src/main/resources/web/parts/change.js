import { count, plural, time } from "../core/format.js";
import { h, tags, useState } from "../core/ui.js";
import { badge } from "./basics.js";

const { article, button, code, div, em, header, mark, pre, span, strong, table, tbody, td, th, thead, tr } = tags;

const SHORT_CHARACTERS = 200;
const FIRST_COLUMNS = 12;
const TONES = { insert: "good", read: "good", update: "busy", delete: "bad", truncate: "bad", gap: "warn" };
const MEANINGS = {
    untrusted: "The source did not send this value, so the row's real value may have been different",
    unchanged: "The source did not send this value, since it did not change",
    fetched: "This value was looked up later, and may be newer than the change",
};

const note = (kind) => span({ class: "tag", title: MEANINGS[kind] }, kind);

function Value({ value: { kind, start, length } }) {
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

function Row({ record: { op, columns } }) {
    const [all, setAll] = useState(false);
    const visible = columns.filter((column, index) => all || index < FIRST_COLUMNS || column.changed || column.isKey);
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

function change(record) {
    return div(
        { class: "change", key: record.offset },
        div(
            { class: "about" },
            badge(TONES[record.op] ?? "off", record.op),
            strong(record.table),
            span({ class: "muted" }, `offset ${count(record.offset)}`),
        ),
        record.columns.length > 0 ? h(Row, { record }) : div(record.text && pre(h(Value, { value: record.text }))),
    );
}

function transaction(records) {
    const [first] = records;
    const changes = records.filter((record) => record.op !== "begin" && record.op !== "commit");
    const whole = first.op === "begin" && records.at(-1).op === "commit";
    const extent = whole
        ? plural(changes.length, "change")
        : `${plural(changes.length, "change")} of a longer transaction`;
    return (
        changes.length > 0 &&
        article(
            { class: "card transaction", key: first.offset },
            header(strong(time(first.time)), code(first.tx), span({ class: "muted" }, extent)),
            changes.map(change),
        )
    );
}

/** Renders records in log order, grouped by transaction. */
export function transactions(records) {
    const groups = [];
    for (const record of records) {
        if (record.op === "begin" || record.tx !== groups.at(-1)?.[0].tx) {
            groups.push([]);
        }
        groups.at(-1).push(record);
    }
    return groups.map(transaction).filter(Boolean);
}
