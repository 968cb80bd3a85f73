import { call, getStatus, query, storePath } from "../core/api.js";
import { count, duration, NONE, parsePosition, patternOfName, plural, size, time } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { tabAddress } from "../core/links.js";
import { h, tags } from "../core/ui.js";
import { badge, card, dataTable, empty, field, loaded, numberCell } from "../parts/basics.js";
import { charts } from "../parts/chart.js";
import { ConfirmButton } from "../parts/dialog.js";

const { a, code, dd, div, dl, dt, p, span, td, tr } = tags;

const POLL_MILLIS = 2000;
const MAX_ROWS = 200;

/** A card that polls and shows one of a store's lists. `part` is the last segment of the list's API path. */
function List({ store, part, title, headings, row, order = () => 0, none, aside }) {
    // After a store is deleted, the address changes a moment before this view unmounts. A request then would get 404.
    const load = async (signal) =>
        location.hash.startsWith("#/stores/") ? getStatus(`${storePath(store.name)}/${part}`, signal) : [];
    const list = useLoad(`${store.logId}/${part}`, load, POLL_MILLIS);
    const view = (items) =>
        items.length === 0 ? none : dataTable(headings, items.toSorted(order).slice(0, MAX_ROWS).map(row));
    return card(
        title,
        loaded(list, view),
        list.data?.length > MAX_ROWS && span({ class: "muted" }, `${MAX_ROWS} of ${count(list.data.length)}`),
        aside,
    );
}

function tiles(store) {
    const tile = (name, value, kind) => div({ class: kind }, dt(name), dd(value));
    return dl(
        { class: "tiles" },
        tile("Lag", duration(store.lagMillis)),
        tile("Records per second", count(store.rate)),
        tile("Records kept", count(store.nextOffset - store.firstOffset)),
        tile("Size", size(store.bytes)),
        tile("Disk free", size(store.freeBytes)),
        tile("Position in the source", code(store.position ?? NONE), "long"),
    );
}

function tables(store) {
    return h(List, {
        store,
        part: "tables",
        title: "Tables",
        headings: ["Table", "#Inserts", "#Updates", "#Deletes", "#Snapshot rows", "#Size", "#Last change"],
        order: (one, other) => other.bytes - one.bytes,
        none: empty(
            "No change has arrived yet",
            "Change a row in the source, and it shows here. Older rows come only with a snapshot.",
        ),
        row: (table) =>
            tr(
                { key: table.name },
                td(
                    { class: "wrap" },
                    a({ href: tabAddress(store.name, "records", { include: patternOfName(table.name) }) }, table.name),
                ),
                [table.inserts, table.updates, table.deletes, table.reads].map((number) => numberCell(count(number))),
                numberCell(size(table.bytes)),
                numberCell(time(table.lastTime)),
            ),
    });
}

function moveButton(store, consumer) {
    const work = async ({ id = consumer.id, to }) =>
        call(
            "POST",
            `${storePath(store.name)}/consumers/${encodeURIComponent(id.trim())}/seek${query({ to: parsePosition(to) })}`,
            { headers: consumer ? {} : { "If-None-Match": "*" } },
        );
    return h(
        ConfirmButton,
        {
            buttonText: consumer ? "Move…" : "Add…",
            title: consumer ? `Move ${consumer.id}` : "Add a consumer",
            confirm: consumer ? "Move" : "Add",
            danger: Boolean(consumer),
            work,
        },
        p(
            consumer
                ? "Moving a consumer back repeats records, and moving it forward skips them permanently."
                : "Records are kept until the consumer has read them, up to retention.size.",
        ),
        !consumer && field("Id", { name: "id", required: true }),
        field(
            "Next record",
            { name: "to", required: true, defaultValue: consumer ? String(consumer.offset) : "earliest" },
            `An offset from ${store.firstOffset} to ${store.nextOffset}, earliest, latest, or a time such as ${time(Date.now())}`,
        ),
    );
}

function forgetButton(store, consumer) {
    const work = () => call("DELETE", `${storePath(store.name)}/consumers/${encodeURIComponent(consumer.id)}`);
    return h(
        ConfirmButton,
        { buttonText: "Forget…", title: `Forget ${consumer.id}?`, confirm: "Forget", danger: true, work },
        p("Its offset is lost, and retention no longer waits for it."),
    );
}

function consumers(store) {
    const command = `curl -N -u admin '${location.origin}/api/v1${storePath(store.name)}/records?follow=true'`;
    return h(List, {
        store,
        part: "consumers",
        title: "Consumers",
        headings: ["Consumer", "#Offset", "#Records behind", "#Time behind", "#Actions"],
        aside: moveButton(store),
        none: empty("No consumer has stored an offset", "Any HTTP client can read this store:", code(command)),
        row: (consumer) =>
            tr(
                { key: consumer.id },
                td({ class: "wrap" }, consumer.id),
                numberCell(count(consumer.offset)),
                numberCell(count(consumer.lag)),
                numberCell(consumer.overtaken ? badge("bad", "Overtaken by retention") : duration(consumer.lagMillis)),
                td(
                    div(
                        { class: "actions end" },
                        consumer.id.startsWith("sink:")
                            ? a({ class: "button", href: "#/sinks" }, "See the sink")
                            : [moveButton(store, consumer), forgetButton(store, consumer)],
                    ),
                ),
            ),
    });
}

function openTransactions(store) {
    return h(List, {
        store,
        part: "transactions",
        title: "Open transactions",
        headings: ["Transaction", "State", "#Changes", "#Size"],
        none: empty("No open transactions", "Large and prepared transactions show here until they commit."),
        row: (open) =>
            tr(
                { key: open.id },
                td({ class: "wrap" }, code(open.id)),
                td(open.prepared ? "Prepared" : "Open"),
                numberCell(count(open.changes)),
                numberCell(size(open.bytes)),
            ),
    });
}

/** Lists the incomplete tables first, since they are the ones that need watching. */
function keptRows({ keptRows: kept, repairing }) {
    const row = (name, state) => tr({ key: name }, td({ class: "wrap" }, name), td(state));
    const rows = [
        ...kept.incomplete.map((name) =>
            row(name, repairing.includes(name) ? badge("warn", "Repairing") : badge("busy", "Not read yet")),
        ),
        ...kept.complete.map((name) => row(name, badge("good", "Complete"))),
    ];
    const summary = `${count(kept.completeTables)} of ${plural(kept.tables, "table")} complete · ${size(kept.bytes)}`;
    return card("Kept rows", dataTable(["Table", "State"], rows), span({ class: "muted" }, summary));
}

export function Activity({ store }) {
    return [
        tiles(store),
        charts([store]),
        tables(store),
        store.keptRows && keptRows(store),
        div({ class: "pair top uneven" }, consumers(store), openTransactions(store)),
    ];
}
