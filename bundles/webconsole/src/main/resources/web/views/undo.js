import { call, query, storePath, urlOf } from "../core/api.js";
import { count, plural, time } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { tabAddress } from "../core/links.js";
import { readLines } from "../core/records.js";
import { h, tags } from "../core/ui.js";
import { card, dataTable, empty, loaded, notice, numberCell } from "../parts/basics.js";
import { Toolbar } from "../parts/toolbar.js";

const { a, button, code, div, p, pre, span, td, tr } = tags;

const PREVIEW_LINES = 200;
const PREVIEW_LINE_CHARACTERS = 2000;

function Preview({ store, selection }) {
    const path = `${storePath(store.name)}/undo${query(selection)}`;
    return loaded(
        useLoad(path, (signal) => readLines(path, PREVIEW_LINES, signal)),
        ({ lines, more }) => {
            const text = lines.map((line) =>
                line.length > PREVIEW_LINE_CHARACTERS ? `${line.slice(0, PREVIEW_LINE_CHARACTERS)}…` : line,
            );
            const isCut = more || lines.some((line) => line.length > PREVIEW_LINE_CHARACTERS);
            return [
                lines.some((line) => line.startsWith("-- CONFLICT")) &&
                    notice(
                        "warn",
                        p(
                            "Some rows were changed again since, and the script leaves them as they are. Its first lines list them.",
                        ),
                    ),
                card(
                    "SQL that undoes the changes",
                    pre({ class: "script", tabindex: 0 }, code(text.join("\n"))),
                    span({ class: "muted" }, `${isCut ? "This preview is shortened. " : ""}Cistern does not run it.`),
                    a({ class: "button primary", href: urlOf(path), download: `undo-${store.name}.sql` }, "Download"),
                ),
            ];
        },
    );
}

function describeTable({ name, inserts, updates, deletes }) {
    const counts = Object.entries({ insert: inserts, update: updates, delete: deletes }).filter(
        ([, number]) => number > 0,
    );
    return div(`${name}: ${counts.map(([op, number]) => plural(number, op)).join(", ")}`);
}

function LargestTransactions({ store, since, until }) {
    const path = `${storePath(store.name)}/largest-transactions${query({ since, until })}`;
    const row = ({ tx, time: committed, changes, tables }) =>
        tr(
            td(time(committed)),
            td(code(a({ href: tabAddress(store.name, "records", { tx, from: "earliest" }) }, tx))),
            td({ class: "wrap" }, tables.map(describeTable)),
            numberCell(count(changes)),
            numberCell(a({ class: "button", href: tabAddress(store.name, "undo", { tx }) }, "Undo…")),
        );
    return card(
        "Largest transactions",
        loaded(
            useLoad(path, (signal) => call("GET", path, { signal })),
            (all) =>
                all.length === 0
                    ? empty("No transaction here", "No row was changed in this range.")
                    : dataTable(["Committed", "Transaction", "Tables", "#Changes", "#Actions"], all.map(row)),
        ),
    );
}

export function Undo({ store, parameters }) {
    const { list, ...selection } = parameters;
    const { tx, since, from, until } = selection;
    return [
        h(
            Toolbar,
            { store, tab: "undo", fields: ["tx", "start", "until", "include", "key", "op"], parameters },
            button({ class: "primary" }, "Preview"),
            button({ name: "list", value: "1" }, "List the largest"),
        ),
        !list && (tx || since || from)
            ? h(Preview, { store, selection })
            : h(LargestTransactions, { store, since, until }),
    ];
}
