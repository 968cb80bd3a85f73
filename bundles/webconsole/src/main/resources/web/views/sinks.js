import { call, getStatus, query, saveSettings, sinkPath, storePath } from "../core/api.js";
import { count, duration, parsePosition, time } from "../core/format.js";
import { announce, useLoad } from "../core/hooks.js";
import { Fragment, h, tags, useEffect, useRef } from "../core/ui.js";
import { Action, card, dataTable, empty, field, loaded, notice, stateBadge, numberCell } from "../parts/basics.js";
import { prerequisites, useCheck } from "../parts/check.js";
import { ConfirmButton } from "../parts/dialog.js";
import { Plugins, SINK_KINDS } from "../parts/plugins.js";
import { InstallButton, problems } from "../parts/problems.js";
import { comparisonOutcome } from "./comparison.js";

const { a, div, h1, input, label, option, p, select, small, span, strong, td, textarea, tr } = tags;

const isCopy = (sink) => /^(jdbc|postgres|mysql|mariadb)/i.test(sink.settings.url ?? "");

function parseLines(text) {
    const lines = text.split("\n").filter((line) => line.trim() !== "");
    if (lines.some((line) => !line.includes("="))) {
        throw new Error("A line in More settings has no equals sign. Write key = value.");
    }
    return Object.fromEntries(lines.map((line) => line.split(/=(.*)/s, 2).map((part) => part.trim())));
}

const settingsOf = ({ more, store, url, user, password }) => ({ store, url, user, password, ...parseLines(more) });

/** Checks the target that the surrounding form describes. An edit of the form discards the result. */
function TargetCheck({ sink }) {
    const [check, run, discard] = useCheck();
    const element = useRef();
    useEffect(() => element.current.closest("form").addEventListener("input", discard), []);
    const work = async () => {
        const values = Object.fromEntries(new FormData(element.current.closest("form")));
        await run(`${sinkPath(sink?.name ?? (values.name.trim() || "new"))}/check`, settingsOf(values));
    };
    return div(
        { ref: element, class: "stack" },
        div(h(Action, { work }, "Check the target")),
        check && prerequisites("Target", check),
    );
}

function editButton(stores, sink) {
    const { store, url, user, password, ...rest } = sink?.settings ?? {};
    const work = async (values) =>
        saveSettings(sinkPath(sink?.name ?? values.name.trim()), sink?.settings, settingsOf(values));
    const names = new Set([store, ...stores.map(({ name }) => name)].filter(Boolean));
    const lines = Object.entries(rest).map(([key, value]) => `${key} = ${value}`);
    return h(
        ConfirmButton,
        {
            buttonText: sink ? "Settings…" : "New sink",
            title: sink ? `Settings of ${sink.name}` : "New sink",
            confirm: sink ? "Save" : "Create and start",
            work,
        },
        !sink && field("name", { name: "name", required: true }, "Lower-case letters, digits, _ and -"),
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
                span("More settings"),
                textarea({ name: "more", rows: 4, spellcheck: false, defaultValue: lines.join("\n") }),
            ),
            small("One per line, such as format = canal-json or from = latest"),
        ),
        h(TargetCheck, { sink }),
    );
}

function moveButton(sink) {
    const work = async ({ to, repair }) => {
        await call("POST", `${sinkPath(sink.name)}/seek${query({ to: parsePosition(to) })}`);
        await (repair &&
            call("POST", `${sinkPath(sink.name)}/comparisons`, { body: { repair: true } }).catch((failure) =>
                announce(`${sink.name} has moved, but its copy is not being repaired. ${failure.message}`),
            ));
    };
    return h(
        ConfirmButton,
        { buttonText: "Move…", title: `Move ${sink.name}`, confirm: "Move", danger: true, work },
        sink.error && notice("bad", p(sink.error)),
        p(
            `The sink is at offset ${count(sink.nextOffset)}. Moving it forward loses the skipped changes: they never reach the target. Moving it back delivers changes again.`,
        ),
        field(
            "Resume at",
            { name: "to", required: true },
            `An offset, earliest, latest, or a time such as ${time(Date.now())}`,
        ),
        isCopy(sink) &&
            label(
                { class: "option" },
                input({ type: "checkbox", name: "repair", defaultChecked: true }),
                span("Then compare the copy with its source and repair it. Without that, the copy can stay wrong."),
            ),
    );
}

function deleteButton(sink) {
    const work = () => call("DELETE", sinkPath(sink.name));
    return h(
        ConfirmButton,
        { buttonText: "Delete…", title: `Delete ${sink.name}?`, confirm: "Delete", danger: true, work },
        p("Delivered data stays in the target. Retention no longer waits for this sink."),
    );
}

const commandButton = (sink, verb, text) =>
    h(Action, { work: () => call("POST", `${sinkPath(sink.name)}/${verb}`) }, text);

function remedies(sink) {
    return [
        sink.state === "WAITING" && h(InstallButton, { path: "/sink-kinds", url: sink.settings.url }),
        sink.gapOffset === null
            ? commandButton(sink, "start", "Try again")
            : h(
                  Action,
                  { primary: true, work: () => call("POST", `${storePath(sink.store)}/snapshots`) },
                  "Repair with a snapshot",
              ),
    ];
}

function rows(sink, stores) {
    const hasDetails = sink.error || sink.warnings.length > 0;
    const startOrStop =
        sink.state === "STOPPED" ? commandButton(sink, "start", "Start") : commandButton(sink, "stop", "Stop");
    return h(
        Fragment,
        { key: sink.name },
        tr(
            { class: hasDetails && "joined" },
            td(strong(sink.name), div({ class: "muted wrap" }, sink.settings.url)),
            td(
                stateBadge(sink.state),
                sink.partial && div({ class: "muted" }, "Changes only"),
                sink.repairing.length > 0 && div({ class: "muted wrap" }, `Repairing ${sink.repairing.join(", ")}`),
                isCopy(sink) &&
                    div(
                        a(
                            { href: `#/comparison/${sink.name}` },
                            sink.comparison ? comparisonOutcome(sink.comparison) : "Compare with the source",
                        ),
                    ),
            ),
            td(sink.store && a({ href: `#/stores/${sink.store}` }, sink.store)),
            numberCell(count(sink.nextOffset)),
            numberCell(count(sink.lag)),
            numberCell(duration(sink.lagMillis)),
            td(
                div(
                    { class: "actions end" },
                    startOrStop,
                    moveButton(sink),
                    editButton(stores, sink),
                    deleteButton(sink),
                ),
            ),
        ),
        hasDetails && tr(td({ colspan: 7, class: "problems" }, problems(sink, remedies))),
    );
}

export const useSinks = () => useLoad("sinks", (signal) => getStatus("/sinks", signal), 1000);

export function Sinks({ stores, sinks }) {
    const list = (all) =>
        all.length === 0
            ? empty(
                  "There is no sink yet",
                  "A sink delivers one store's changes to Kafka, PostgreSQL or MySQL, exactly once.",
              )
            : dataTable(
                  ["Sink", "State", "Store", "#Next offset", "#Records behind", "#Time behind", "#Actions"],
                  all.map((sink) => rows(sink, stores)),
              );
    return [
        div({ class: "title" }, h1("Sinks"), editButton(stores)),
        card("Deliveries", loaded(sinks, list)),
        h(Plugins, { title: "Kinds of sink", kind: SINK_KINDS, users: sinks.data ?? [] }),
    ];
}
