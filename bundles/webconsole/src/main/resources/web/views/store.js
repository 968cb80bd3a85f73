import { call, query, storePath } from "../core/api.js";
import { plural, size } from "../core/format.js";
import { h, tags } from "../core/ui.js";
import { Action, empty, stateBadge } from "../parts/basics.js";
import { ConfirmButton } from "../parts/dialog.js";
import { isSnapshotRunning, snapshotOutcome, snapshotProgress, snapshotButton } from "../parts/snapshot.js";
import { problems } from "../parts/problems.js";
import { Activity } from "./activity.js";
import { EditStore } from "./form.js";
import { Records } from "./records.js";

const { a, div, h1, input, label, nav, p, section, span } = tags;

const TABS = new Map([
    ["", ["Activity", Activity]],
    ["records", ["Records", Records]],
    ["settings", ["Settings", EditStore]],
]);

function stopButton(store) {
    const work = () => call("POST", `${storePath(store.name)}/stop`);
    return h(
        ConfirmButton,
        { buttonText: "Stop…", title: `Stop ${store.name}?`, confirm: "Stop", work },
        p(
            "The store's log stays readable. When you start the store again, capture resumes from the same position, unless the source has discarded its log by then.",
        ),
        p("A PostgreSQL server keeps its WAL meanwhile, which takes disk space there."),
    );
}

function repairButton(store, announce) {
    const work = async () => {
        const { findings } = await call("POST", `${storePath(store.name)}/repair`);
        announce(findings.length > 0 ? findings : ["The log is intact, and nothing was changed."]);
    };
    return h(
        ConfirmButton,
        {
            buttonText: "Repair…",
            title: `Repair the log of ${store.name}`,
            confirm: "Repair and store a gap",
            danger: true,
            work,
        },
        p("Use this if an error or a warning advises cdc:repair. The log is closed during the repair."),
        p("Intact records keep their offsets. A gap record replaces the damaged ones, and tells consumers so."),
        p("If a backup holds the damaged file, restore that instead."),
    );
}

function deleteButton(store, announce) {
    const work = async ({ purge }) => {
        const { warnings } = await call("DELETE", `${storePath(store.name)}${query({ purge })}`);
        announce(warnings);
        location.hash = "#/";
    };
    const kept = `${plural(store.nextOffset - store.firstOffset, "record")} (${size(store.bytes ?? 0)})`;
    return h(
        ConfirmButton,
        { buttonText: "Delete…", title: `Delete ${store.name}?`, confirm: "Delete", danger: true, work },
        p(
            "Capture ends permanently. The store's settings and source position are deleted, and so is anything that it created in the source, such as a replication slot.",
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
    const startButton = h(Action, { primary: true, work: () => call("POST", `${storePath(name)}/start`) }, "Start");
    return [
        div(
            { class: "title" },
            div(
                h1(name, stateBadge(store.state)),
                p({ class: "muted wrap" }, store.settings.url, snapshotOutcome(store)),
            ),
            div(
                { class: "actions" },
                store.state === "RUNNING" && snapshotButton(store),
                store.state === "STOPPED" ? startButton : stopButton(store),
                repairButton(store, announce),
                deleteButton(store, announce),
            ),
        ),
        problems(store),
        isSnapshotRunning(store) && snapshotProgress(store),
        nav({ class: "tabs", "aria-label": "Store" }, links),
        store.logId === null && tab !== "settings"
            ? section(
                  { class: "card" },
                  empty("The store's log is not open", "This view is available again once the log opens."),
              )
            : h(TABS.get(tab)[1], { store, parameters, key: name }),
    ];
}
