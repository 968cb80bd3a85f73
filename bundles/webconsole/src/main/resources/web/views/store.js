import { call, query, sinkPath, storePath } from "../core/api.js";
import { plural, size } from "../core/format.js";
import { announce } from "../core/hooks.js";
import { h, tags } from "../core/ui.js";
import { Action, empty, notice, stateBadge } from "../parts/basics.js";
import { ConfirmButton } from "../parts/dialog.js";
import { isSnapshotRunning, snapshotOutcome, snapshotProgress, snapshotButton } from "../parts/snapshot.js";
import { problems } from "../parts/problems.js";
import { Activity } from "./activity.js";
import { EditStore } from "./form.js";
import { Records } from "./records.js";
import { Rows } from "./rows.js";
import { Undo } from "./undo.js";

const { a, div, h1, input, label, nav, p, section, span } = tags;

const TABS = new Map([
    ["", ["Activity", Activity]],
    ["records", ["Records", Records]],
    ["rows", ["Rows", Rows]],
    ["undo", ["Undo", Undo]],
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

function repairButton(store) {
    const work = async () => {
        const { findings } = await call("POST", `${storePath(store.name)}/repair`);
        announce(...(findings.length > 0 ? findings : ["The log is intact, and nothing was changed."]));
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

function deleteButton(store, sinks) {
    const names = sinks.filter((sink) => sink.store === store.name).map((sink) => sink.name);
    const work = async ({ purge, withSinks }) => {
        await Promise.all((withSinks ? names : []).map((name) => call("DELETE", sinkPath(name))));
        const { warnings } = await call("DELETE", `${storePath(store.name)}${query({ purge })}`);
        announce(...warnings);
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
        names.length > 0 && [
            notice(
                "warn",
                p(
                    `Its ${names.length === 1 ? "sink" : "sinks"} ${names.join(", ")} will get no more changes, and will fail if the records are deleted.`,
                ),
            ),
            label(
                { class: "option" },
                input({ type: "checkbox", name: "withSinks" }),
                span(`Also delete ${names.join(", ")}. Delivered data stays in the target.`),
            ),
        ],
    );
}

export function Store({ stores, sinks, parts: [, name, tab = ""], parameters }) {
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
    // A deleted store has no settings left, and cannot be started.
    const hasSettings = Object.keys(store.settings).length > 0;
    const startButton = h(Action, { primary: true, work: () => call("POST", `${storePath(name)}/start`) }, "Start");
    return [
        div(
            { class: "title" },
            div(
                h1(name, stateBadge(store.state)),
                p(
                    { class: "muted wrap" },
                    store.settings.url,
                    store.node && ` · led by ${store.node}`,
                    snapshotOutcome(store),
                ),
            ),
            div(
                { class: "actions" },
                store.state === "RUNNING" && snapshotButton(store),
                store.state === "STOPPED" ? hasSettings && startButton : stopButton(store),
                !store.node && repairButton(store),
                deleteButton(store, sinks.data ?? []),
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
