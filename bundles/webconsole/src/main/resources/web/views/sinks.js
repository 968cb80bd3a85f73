import { call, query, saveSettings } from "../core/api.js";
import { count, duration } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { Fragment, h, tags } from "../core/ui.js";
import { Action, card, dataTable, empty, field, loaded, notice, stateBadge } from "../parts/basics.js";
import { Ask } from "../parts/dialog.js";

const { a, div, h1, label, option, p, select, small, span, strong, td, textarea, tr } = tags;

const sinkPath = (name) => `/sinks/${encodeURIComponent(name)}`;

function parseLines(text) {
    const lines = text.split("\n").filter((line) => line.trim() !== "");
    if (lines.some((line) => !line.includes("="))) {
        throw new Error("A line of the further settings has no equals sign. Write key = value.");
    }
    return Object.fromEntries(lines.map((line) => line.split(/=(.*)/s, 2).map((part) => part.trim())));
}

function editor(stores, sink) {
    const { store, url, user, password, ...rest } = sink?.settings ?? {};
    const work = async ({ name = sink.name, more, ...first }) =>
        saveSettings(sinkPath(name.trim()), sink?.settings, { ...first, ...parseLines(more) });
    const names = new Set([store, ...stores.map(({ name }) => name)].filter(Boolean));
    const lines = Object.entries(rest).map(([key, value]) => `${key} = ${value}`);
    return h(
        Ask,
        {
            opener: sink ? "Settings…" : "New sink",
            title: sink ? `Settings of ${sink.name}` : "New sink",
            confirm: sink ? "Save" : "Create and start",
            work,
        },
        !sink && field("name", { name: "name", required: true }, "Small letters, digits, _ and -"),
        div(
            { class: "field" },
            label(
                span("store"),
                select(
                    { name: "store", required: true },
                    [...names].map((name) => option(name)),
                ),
            ),
        ),
        field(
            "url",
            { name: "url", required: true, defaultValue: url },
            "Such as kafka://host:9092 or jdbc:postgresql://host/db",
        ),
        field("user", { name: "user", defaultValue: user }),
        field("password", { name: "password", type: "password", autocomplete: "new-password", defaultValue: password }),
        div(
            { class: "field" },
            label(
                span("Further settings"),
                textarea({ name: "more", rows: 4, spellcheck: false, defaultValue: lines.join("\n") }),
            ),
            small("One a line, such as format = canal-json or from = latest"),
        ),
    );
}

function mover(sink) {
    return h(
        Ask,
        {
            opener: "Move…",
            title: `Move ${sink.name}`,
            confirm: "Move",
            danger: true,
            work: ({ to }) => call("POST", `${sinkPath(sink.name)}/seek${query({ to })}`),
        },
        p("Moving it forward skips records for good. Moving it back delivers them once more."),
        field(
            "Go on at",
            {
                name: "to",
                required: true,
                defaultValue: sink.error?.match(/cdc:seek \S+ \S+ (\w+)/)?.[1] ?? String(sink.nextOffset),
            },
            "An offset, earliest, latest, or a time such as 2026-03-01T10:00:00Z",
        ),
    );
}

function deleter(sink) {
    const work = () => call("DELETE", sinkPath(sink.name));
    return h(
        Ask,
        { opener: "Delete…", title: `Delete ${sink.name}?`, confirm: "Delete", danger: true, work },
        p("What it has delivered stays in the target. Retention no longer waits for it."),
    );
}

const order = (sink, verb, text) => h(Action, { work: () => call("POST", `${sinkPath(sink.name)}/${verb}`) }, text);

function trouble(sink) {
    const feature = sink.error?.match(/feature:install ([\w.-]+)/)?.[1];
    const remedy = feature
        ? h(Action, { primary: true, work: () => call("POST", `/features/${feature}/install`) }, `Install ${feature}`)
        : order(sink, "start", "Try again");
    return [
        sink.error &&
            notice(sink.state === "FAILED" ? "bad" : "warn", p(sink.error), div({ class: "actions" }, remedy)),
        sink.warnings.map((warning) => notice("warn", p(warning))),
    ];
}

function rows(sink, stores) {
    const figure = (text) => td({ class: "figure" }, text);
    const troubled = sink.error || sink.warnings.length > 0;
    const switcher = sink.state === "STOPPED" ? order(sink, "start", "Start") : order(sink, "stop", "Stop");
    return h(
        Fragment,
        { key: sink.name },
        tr(
            { class: troubled && "joined" },
            td(strong(sink.name), div({ class: "muted wrap" }, sink.settings.url)),
            td(stateBadge(sink.state)),
            td(sink.store && a({ href: `#/stores/${sink.store}` }, sink.store)),
            figure(count(sink.nextOffset)),
            figure(count(sink.lag)),
            figure(duration(sink.lagMillis)),
            td(div({ class: "actions end" }, switcher, mover(sink), editor(stores, sink), deleter(sink))),
        ),
        troubled && tr(td({ colspan: 7, class: "trouble" }, trouble(sink))),
    );
}

export const useSinks = () => useLoad("sinks", (signal) => call("GET", "/sinks", { signal }), 1000);

export function Sinks({ stores, sinks }) {
    const list = (all) =>
        all.length === 0
            ? empty("There is no sink yet", "A sink pushes one store's changes to Kafka, each exactly once.")
            : dataTable(
                  ["Sink", "State", "Store", "#Next offset", "#Records behind", "#Time behind", "#Actions"],
                  all.map((sink) => rows(sink, stores)),
              );
    return [div({ class: "title" }, h1("Sinks"), editor(stores)), card("Deliveries", loaded(sinks, list))];
}
