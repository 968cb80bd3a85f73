import { call, query, storePath } from "../core/api.js";
import { plural, size } from "../core/format.js";
import { h, tags } from "../core/ui.js";
import { Action, empty, stateBadge } from "../parts/basics.js";
import { Ask } from "../parts/dialog.js";
import { isCopying, snapshotEnding, snapshotProgress, snapshotStarter } from "../parts/snapshot.js";
import { trouble } from "../parts/trouble.js";
import { Activity } from "./activity.js";
import { EditStore } from "./form.js";
import { Records } from "./records.js";

const { a, div, h1, input, label, nav, p, section, span } = tags;

const TABS = new Map([
    ["", ["Activity", Activity]],
    ["records", ["Records", Records]],
    ["settings", ["Settings", EditStore]],
]);

function stopper(store) {
    const work = () => call("POST", `${storePath(store.name)}/stop`);
    return h(
        Ask,
        { opener: "Stop…", title: `Stop ${store.name}?`, confirm: "Stop", work },
        p(
            "Its log stays readable. Capture goes on where it was when you start it again, unless the source has discarded its log by then.",
        ),
        p("A PostgreSQL server keeps its WAL meanwhile, which takes disk space there."),
    );
}

function deleter(store, announce) {
    const work = async ({ purge }) => {
        const { warnings } = await call("DELETE", `${storePath(store.name)}${query({ purge })}`);
        announce(warnings);
        location.hash = "#/";
    };
    const kept = `${plural(store.nextOffset - store.firstOffset, "record")} (${size(store.bytes ?? 0)})`;
    return h(
        Ask,
        { opener: "Delete…", title: `Delete ${store.name}?`, confirm: "Delete", danger: true, work },
        p(
            "Capture ends for good. Its settings, its place in the source's log, and what it has made in the source are lost.",
        ),
        label(
            { class: "option" },
            input({ type: "checkbox", name: "purge", value: "true" }),
            span(`Also delete its ${kept} and its consumers' offsets`),
        ),
    );
}

export function Store({ stores, parts: [, name, tab = ""], parameters, announce }) {
    const store = stores.find((candidate) => candidate.name === name);
    if (!store || !TABS.has(tab)) {
        return section(
            { class: "card" },
            empty(
                "There is no such store",
                "It may have been deleted.",
                a({ class: "button", href: "#/" }, "See all stores"),
            ),
        );
    }
    const links = [...TABS].map(([path, [title]]) =>
        a({ href: `#/stores/${name}/${path}`, "aria-current": path === tab && "page" }, title),
    );
    const starter = h(Action, { primary: true, work: () => call("POST", `${storePath(name)}/start`) }, "Start");
    return [
        div(
            { class: "title" },
            div(
                h1(name, stateBadge(store.state)),
                p({ class: "muted wrap" }, store.settings.url, snapshotEnding(store)),
            ),
            div(
                { class: "actions" },
                store.state === "RUNNING" && snapshotStarter(store),
                store.state === "STOPPED" ? starter : stopper(store),
                deleter(store, announce),
            ),
        ),
        trouble(store),
        isCopying(store) && snapshotProgress(store),
        nav({ class: "tabs", "aria-label": "Store" }, links),
        store.logId === null && tab !== "settings"
            ? section({ class: "card" }, empty("Its log is not open", "This view returns with it."))
            : h(TABS.get(tab)[1], { store, parameters, key: name }),
    ];
}
