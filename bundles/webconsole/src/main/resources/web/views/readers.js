import { call } from "../core/api.js";
import { schemeOf } from "../core/format.js";
import { useAction, useLoad } from "../core/hooks.js";
import { h, tags } from "../core/ui.js";
import { Action, badge, card, dataTable, empty, failure, loaded, notice } from "../parts/basics.js";
import { ConfirmButton } from "../parts/dialog.js";

const { code, div, h1, input, label, p, span, strong, td, tr } = tags;

export const useReaders = () => useLoad("readers", (signal) => call("GET", "/readers", { signal }), 3000);

export const install = (reader) => call("POST", `/features/${reader.feature}/install`);

function stopOrRemoveButton(reader, verb, storeNames, work) {
    const consequence =
        storeNames.length === 0
            ? "No store uses it."
            : `Capture pauses in ${storeNames.join(", ")} until it is back. Nothing is lost while the source keeps its log.`;
    return h(
        ConfirmButton,
        { buttonText: verb, title: `${verb} the ${reader.name} reader?`, confirm: verb, danger: true, work },
        p(consequence),
    );
}

function row(reader, stores) {
    const storeNames = stores
        .filter((store) => reader.schemes.includes(schemeOf(store.settings.url)))
        .map((store) => store.name);
    const path = `/features/${reader.feature}`;
    const actions = [
        reader.installed
            ? stopOrRemoveButton(reader, "Stop", storeNames, () => call("POST", `${path}/stop`))
            : h(Action, { primary: true, work: () => install(reader) }, reader.stopped ? "Start" : "Install"),
        (reader.installed || reader.stopped) &&
            stopOrRemoveButton(reader, "Remove", storeNames, () => call("DELETE", path)),
    ];
    return tr(
        { key: reader.name, "data-reader": reader.name },
        td(strong(reader.name), div({ class: "muted" }, reader.description)),
        td(
            reader.installed
                ? badge("good", "Running")
                : reader.stopped
                  ? badge("warn", "Stopped")
                  : badge("off", "Available"),
        ),
        td(
            div(
                { class: "actions" },
                reader.schemes.map((scheme) => code(`${scheme}://`)),
            ),
        ),
        td({ class: "wrap" }, storeNames.join(", ") || span({ class: "muted" }, "None")),
        td(div({ class: "actions end" }, reader.feature ? actions : span({ class: "muted" }, "Deployed as a bundle"))),
    );
}

function Upload() {
    const { busy, error, run } = useAction();
    const send = async ({ target }) => {
        const [file] = target.files;
        if (file) {
            await run(() => call("PUT", `/kars/${encodeURIComponent(file.name)}`, { body: file }));
            target.value = "";
        }
    };
    return card(
        "Add a reader",
        div(
            { class: "padded" },
            p(
                "A .kar file holds a reader and its dependencies. It runs with Cistern's own privileges, so upload only files that you trust.",
            ),
            label(
                { class: "upload" },
                "Upload a .kar",
                input({ type: "file", accept: ".kar", disabled: busy, onChange: send }),
            ),
            busy && notice("busy", p("Installing…")),
            failure(error),
        ),
    );
}

export function Readers({ stores }) {
    const list = (readers) =>
        readers.length === 0
            ? empty("No reader is available", "Upload one below.")
            : dataTable(
                  ["Reader", "State", "URLs", "Stores", "#Actions"],
                  readers.map((reader) => row(reader, stores)),
              );
    return [
        div({ class: "title" }, h1("Readers")),
        card("Installed and available", loaded(useReaders(), list)),
        h(Upload),
    ];
}
