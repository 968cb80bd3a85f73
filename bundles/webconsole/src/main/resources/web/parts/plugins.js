// Lists, installs and removes plug-ins, which are the readers and the kinds of sink.
import { call, getStatus } from "../core/api.js";
import { schemeOf } from "../core/format.js";
import { useAction, useLoad } from "../core/hooks.js";
import { h, tags, useState } from "../core/ui.js";
import { Action, badge, card, dataTable, empty, failure, loaded, notice } from "./basics.js";
import { ConfirmButton } from "./dialog.js";

const { code, div, input, label, p, span, strong, td, tr } = tags;

export const READERS = {
    path: "/readers",
    noun: "reader",
    work: "Capture",
    loss: "Nothing is lost while the source keeps its log.",
};
export const SINK_KINDS = {
    path: "/sink-kinds",
    noun: "sink",
    work: "Delivery",
    loss: "Their stores keep the records meanwhile, up to retention.size.",
};

export const usePlugins = ({ path }) => useLoad(path, (signal) => getStatus(path, signal), 3000);

export const install = (plugin) => call("POST", `/features/${plugin.feature}/install`);

function stopOrRemoveButton(kind, plugin, verb, userNames, work) {
    const consequence =
        userNames.length === 0
            ? "Nothing uses it."
            : `${kind.work} pauses in ${userNames.join(", ")} until it is back. ${kind.loss}`;
    return h(
        ConfirmButton,
        { buttonText: verb, title: `${verb} the ${plugin.name} ${kind.noun}?`, confirm: verb, danger: true, work },
        p(consequence),
    );
}

function row(kind, plugin, users) {
    const userNames = users
        .filter((user) => plugin.schemes.includes(schemeOf(user.settings.url)))
        .map((user) => user.name);
    const path = `/features/${plugin.feature}`;
    const actions = [
        plugin.installed
            ? stopOrRemoveButton(kind, plugin, "Stop", userNames, () => call("POST", `${path}/stop`))
            : h(Action, { primary: true, work: () => install(plugin) }, plugin.stopped ? "Start" : "Install"),
        (plugin.installed || plugin.stopped) &&
            stopOrRemoveButton(kind, plugin, "Remove", userNames, () => call("DELETE", path)),
    ];
    return tr(
        { key: plugin.name, "data-plugin": plugin.name },
        td(strong(plugin.name), div({ class: "muted wrap" }, plugin.description)),
        td(
            plugin.installed
                ? badge("good", "Running")
                : plugin.stopped
                  ? badge("warn", "Stopped")
                  : badge("off", "Available"),
        ),
        td(
            div(
                { class: "actions" },
                plugin.schemes.map((scheme) => code(`${scheme}://`)),
            ),
        ),
        td({ class: "wrap" }, userNames.join(", ") || span({ class: "muted" }, "None")),
        td(div({ class: "actions end" }, plugin.feature ? actions : span({ class: "muted" }, "Deployed as a bundle"))),
    );
}

function Upload() {
    const { busy, error, run } = useAction();
    const [outcome, setOutcome] = useState(null);
    const send = async ({ target }) => {
        const [file] = target.files;
        const running = async () =>
            (
                await Promise.all(
                    [READERS, SINK_KINDS].map(async (kind) =>
                        (await call("GET", kind.path))
                            .filter(({ installed }) => installed)
                            .map(({ name }) => `the ${name} ${kind.noun}`),
                    ),
                )
            ).flat();
        setOutcome(null);
        await (file &&
            run(async () => {
                const before = await running();
                await call("PUT", `/kars/${encodeURIComponent(file.name)}`, { body: file });
                const added = (await running()).filter((name) => !before.includes(name));
                setOutcome(
                    `${file.name} is installed. ${added.length > 0 ? `It has added ${added.join(" and ")}.` : "It has added no reader or kind of sink that was not running."}`,
                );
            }));
        target.value = "";
    };
    return card(
        "Add a reader or a kind of sink",
        div(
            { class: "padded" },
            p(
                "A .kar file holds one of them with its dependencies. It runs with Cistern's own privileges, so upload only files that you trust.",
            ),
            label(
                { class: "upload" },
                "Upload a .kar",
                input({ type: "file", accept: ".kar", disabled: busy, onChange: send }),
            ),
            busy && notice("busy", p("Installing…")),
            outcome && notice("good", p(outcome)),
            failure(error),
        ),
    );
}

/** `users` are the stores or the sinks. */
export function Plugins({ title, kind, users }) {
    const list = (plugins) =>
        plugins.length === 0
            ? empty("None is available", "Upload one below.")
            : dataTable(
                  ["Name", "State", "URLs", "Used by", "#Actions"],
                  plugins.map((plugin) => row(kind, plugin, users)),
              );
    return [card(title, loaded(usePlugins(kind), list)), h(Upload)];
}
