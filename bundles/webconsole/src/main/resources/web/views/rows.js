import { query } from "../core/api.js";
import { count, patternOfName, plural } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { tabAddress } from "../core/links.js";
import { readRecords } from "../core/records.js";
import { h, tags } from "../core/ui.js";
import { card, dataTable, empty, loaded } from "../parts/basics.js";
import { Value } from "../parts/change.js";
import { Toolbar } from "../parts/toolbar.js";

const { a, button, div, section, span, table, tbody, td, th, thead, tr } = tags;

const FIRST_ROWS = 100;
const MAX_ROWS = 1000;

function grid(store, records) {
    const history = ({ pattern, key }) =>
        key && a({ href: tabAddress(store.name, "records", { include: pattern, key }) }, "History");
    const headings = records[0].columns.map(({ name, isKey }) =>
        th({ scope: "col" }, name, isKey && span({ class: "tag" }, "key")),
    );
    const row = (record) =>
        tr(
            record.columns.map(({ after }) => td(h(Value, { value: after }))),
            td({ class: "numeric" }, history(record)),
        );
    return div({ class: "scroll" }, table({ class: "grid" }, thead(tr(headings, th())), tbody(records.map(row))));
}

function TableRows({ store, parameters }) {
    const { include, key, at, more: wantsMore } = parameters;
    const limit = wantsMore ? MAX_ROWS : FIRST_ROWS;
    const rows = useLoad(query({ ...parameters, log: store.logId }), (signal) =>
        readRecords(store.name, "rows", { include, key, at }, limit, signal),
    );
    return loaded(rows, ({ records, more }) => {
        const tables = [...Map.groupBy(records, (record) => record.table)];
        const moreLink =
            !wantsMore &&
            a(
                { class: "button", href: tabAddress(store.name, "rows", { ...parameters, more: 1 }) },
                `Show up to ${count(MAX_ROWS)}`,
            );
        return [
            tables.map(([name, own]) =>
                card(name, grid(store, own), span({ class: "muted" }, plural(own.length, "row"))),
            ),
            tables.length === 0 &&
                section({ class: "card" }, empty("No rows here", key ? "No row has this key." : "The table is empty.")),
            more &&
                div(
                    { class: "pager" },
                    span({ class: "muted" }, "There are more rows. Give a key to find one."),
                    moreLink,
                ),
        ];
    });
}

export function Rows({ store, parameters }) {
    if (!store.keptRows) {
        return section(
            { class: "card" },
            empty(
                "The store keeps no rows",
                "Name tables in its setting keep, and their current and past rows show here.",
                a({ class: "button", href: tabAddress(store.name, "settings") }, "Open the settings"),
            ),
        );
    }
    const link = (name) =>
        tr(
            td(
                { class: "wrap" },
                a({ href: tabAddress(store.name, "rows", { ...parameters, include: patternOfName(name) }) }, name),
            ),
        );
    return [
        h(
            Toolbar,
            { store, tab: "rows", fields: ["include", "key", "at"], parameters },
            button({ class: "primary" }, "Show"),
        ),
        parameters.include
            ? h(TableRows, { store, parameters })
            : card("Kept tables", dataTable(["Table"], store.keptRows.complete.map(link))),
    ];
}
