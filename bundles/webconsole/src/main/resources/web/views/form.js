import { saveSettings, storePath } from "../core/api.js";
import { schemeOf } from "../core/format.js";
import { useAction } from "../core/hooks.js";
import { h, tags, useEffect, useRef, useState } from "../core/ui.js";
import { Action, card, empty, failure, field, loaded } from "../parts/basics.js";
import { checkResult, useCheck } from "../parts/check.js";
import { install, READERS, usePlugins } from "../parts/plugins.js";

const { a, button, details, div, fieldset, form, h1, input, label, legend, nav, span, strong, summary } = tags;

const FIRST_KEYS = ["url", "user", "password", "include", "exclude"];
const PREVIEW_DEBOUNCE_MILLIS = 400;

/** Lets a new store start with a snapshot. It is the setting `start`, which takes other values under More settings. */
function existingRows(settings, change) {
    const isSnapshot = settings.start?.trim().toLowerCase() === "snapshot";
    const choice = (value, checked, title, text) =>
        label(
            { class: "option" },
            input({ type: "radio", name: "existing", value, checked, onChange: () => change("start", value) }),
            span(strong(title), " ", span({ class: "muted" }, text)),
        );
    return fieldset(
        legend("Existing rows"),
        choice("", !isSnapshot, "Capture changes only.", "Rows that nobody changes do not reach the store."),
        choice(
            "snapshot",
            isSnapshot,
            "Copy the existing rows too.",
            "A snapshot reads the tables without a lock, and the store keeps their rows.",
        ),
    );
}

function settingField({ key, defaultText, description }, reader, settings, change) {
    const attributes = {
        name: key,
        value: settings[key] ?? "",
        placeholder: key === "url" ? reader.exampleUrl : defaultText,
        required: key === "url",
        onInput: ({ target }) => change(key, target.value),
        ...(key === "password" && { type: "password", autocomplete: "new-password" }),
    };
    return field(key, attributes, key === "url" ? `The source, such as ${reader.exampleUrl}` : description);
}

/** `checkRequest` changes whenever a link asks for a check. A new store's `name` outlives the choice of its reader. */
function Settings({ reader, store, checkRequest, name, setName }) {
    const [settings, setSettings] = useState(store?.settings ?? {});
    const original = useRef(store?.settings);
    const [check, run, discardCheck] = useCheck();
    const runCheck = () => run(store ? `${storePath(store.name)}/check` : "/check", settings);
    const saving = useAction();
    useEffect(() => {
        if (checkRequest) {
            runCheck();
        }
    }, [checkRequest]);
    useEffect(() => {
        const timer = check?.data?.tables.length > 0 && setTimeout(runCheck, PREVIEW_DEBOUNCE_MILLIS);
        return () => clearTimeout(timer);
    }, [settings]);

    const save = async (event) => {
        event.preventDefault();
        const target = store?.name ?? name.trim();
        if (!saving.busy && (await saving.run(() => saveSettings(storePath(target), original.current, settings)))) {
            location.hash = `#/stores/${target}`;
        }
    };
    const change = (key, value) => {
        setSettings((previous) => ({ ...previous, [key]: value }));
        // A change of the patterns runs the check again by itself, as a preview of the matching tables.
        if (!(["include", "exclude"].includes(key) && check?.data?.tables.length > 0)) {
            discardCheck();
        }
    };
    // Keys that the reader does not know are shown too, so that the user can clear them.
    const unknownKeys = Object.keys(store?.settings ?? {}).filter(
        (key) => !reader.settings.some((known) => known.key === key),
    );
    const described = [
        ...reader.settings,
        ...unknownKeys.map((key) => ({ key, description: "This reader has no such setting" })),
    ];
    const fields = (first) =>
        described
            .filter(({ key }) => FIRST_KEYS.includes(key) === first)
            .map((setting) => settingField(setting, reader, settings, change));
    const nameField = {
        name: "name",
        value: name,
        required: true,
        pattern: "\\s*[a-z0-9_\\-]{1,63}\\s*",
        onInput: ({ target }) => setName(target.value),
    };
    const content = form(
        { class: "padded", onSubmit: save },
        div(
            { class: "first-fields" },
            !store && field("name", nameField, "Lower-case letters, digits, _ and -"),
            fields(true),
        ),
        !store && existingRows(settings, change),
        details(
            { open: Object.keys(store?.settings ?? {}).some((key) => !FIRST_KEYS.includes(key)) },
            summary("More settings"),
            fields(false),
        ),
        failure(saving.error),
        div(
            { class: "actions" },
            button({ type: "button", "aria-busy": check?.busy, onClick: runCheck }, "Check the source"),
            button({ class: "primary", "aria-busy": saving.busy }, store ? "Save" : "Create and start"),
        ),
    );
    return div({ class: "pair top" }, card("Settings", content), div({ class: "stack" }, checkResult(check)));
}

function settingsOf(reader, attributes) {
    if (reader.installed) {
        return h(Settings, { reader, key: reader.name, ...attributes });
    }
    const action = h(Action, { primary: true, work: () => install(reader) }, `Install the ${reader.name} reader`);
    return card(
        "Settings",
        empty("The reader is not running", "Installing it takes a moment, and does not affect other stores.", action),
    );
}

export function NewStore({ parameters }) {
    const [name, setName] = useState("");
    const view = (readers) => {
        const chosen =
            readers.find((reader) => reader.name === parameters.reader) ??
            readers.find((reader) => reader.installed) ??
            readers[0];
        const choice = (reader) =>
            a(
                { href: `#/new?reader=${encodeURIComponent(reader.name)}`, "aria-current": reader === chosen },
                strong(reader.name),
                span({ class: "muted" }, reader.description),
            );
        return chosen
            ? [
                  nav({ class: "choices", "aria-label": "Kind of source" }, readers.map(choice)),
                  settingsOf(chosen, { name, setName }),
              ]
            : card(
                  "Source",
                  empty(
                      "No reader is available",
                      "A store needs one.",
                      a({ class: "button", href: "#/readers" }, "Add a reader"),
                  ),
              );
    };
    return [div({ class: "title" }, h1("New store")), loaded(usePlugins(READERS), view)];
}

export function EditStore({ store, parameters }) {
    return loaded(usePlugins(READERS), (readers) => {
        const reader =
            readers.find(({ schemes }) => schemes.includes(schemeOf(store.settings.url))) ??
            readers.find(({ installed }) => installed);
        return reader
            ? settingsOf(reader, { store, checkRequest: parameters.check })
            : card("Settings", empty("No reader is running", "Install one first."));
    });
}
