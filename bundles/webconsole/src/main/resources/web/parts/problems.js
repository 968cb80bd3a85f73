// The buttons here are chosen by the state and the settings of a store or a sink, never by the text of its error.
import { call, getStatus, query, storePath } from "../core/api.js";
import { parsePosition, schemeOf } from "../core/format.js";
import { announce, useLoad } from "../core/hooks.js";
import { tabAddress } from "../core/links.js";
import { h, tags } from "../core/ui.js";
import { Action, field, loading, notice } from "./basics.js";
import { ConfirmButton } from "./dialog.js";

const { a, button, div, input, label, p, span } = tags;

const PLUGIN_POLL_MILLIS = 3000;

/**
 * For a store or a sink that waits: installs the reader or the kind of sink for its URL, if that is not running.
 * Otherwise some other bundle is missing, so it links to Karaf's list of features. `path` lists the candidates.
 */
export function InstallButton({ path, url }) {
    const { data: plugins } = useLoad(path, (signal) => getStatus(path, signal), PLUGIN_POLL_MILLIS);
    const feature = plugins?.find((plugin) => !plugin.installed && plugin.schemes.includes(schemeOf(url)))?.feature;
    return feature
        ? h(Action, { primary: true, work: () => call("POST", `/features/${feature}/install`) }, `Install ${feature}`)
        : plugins && a({ class: "button", href: "features" }, "See the features");
}

/** The fields of the dialog. A check tells whether the source has lost the store's position, in which case nothing is left to skip. */
function SkipChoices({ store }) {
    const check = useLoad(store.name, (signal) => call("POST", `${storePath(store.name)}/check`, { body: {}, signal }));
    if (!check.data && !check.error) {
        return loading();
    }
    const lost = check.data?.prerequisites.some(({ name, outcome }) => name === "Position" && outcome === "FAILED");
    const hasBinlog = /mysql|mariadb|binlog/.test(schemeOf(store.settings.url));
    return [
        p(
            lost
                ? "The source no longer has the changes after the store's position. They are lost, and a gap record tells the store's consumers so."
                : "Do this only if the error advises cdc:reposition. The skipped changes are lost, and a gap record tells the store's consumers so.",
        ),
        field(
            "Resume at",
            { name: "to", required: !lost, placeholder: lost && "the oldest change that the source still has" },
            hasBinlog && !lost
                ? "next skips one transaction. You can also give now, a time, or a source position."
                : "Give now, or where the source allows it a time or a source position.",
        ),
        label(
            { class: "option" },
            input({ type: "checkbox", name: "snapshot", defaultChecked: lost }),
            span("Then take a snapshot, which brings every sink and consumer up to date"),
        ),
    ];
}

function repositionButton(store) {
    const work = async ({ to, snapshot }) => {
        if (to === undefined) {
            throw new Error("The source is still being checked. Try again in a moment.");
        }
        // Only a time is converted, since a GTID set has commas of its own.
        await call(
            "POST",
            `${storePath(store.name)}/reposition${query({ to: /^\s*\d{4}-\d\d-/.test(to) ? parsePosition(to) : to })}`,
        );
        await (snapshot &&
            call("POST", `${storePath(store.name)}/snapshots`).catch((failure) =>
                announce(`The store has skipped ahead, but has no snapshot. ${failure.message}`),
            ));
    };
    return h(
        ConfirmButton,
        {
            buttonText: "Skip ahead…",
            title: `Skip changes that ${store.name} cannot read`,
            confirm: "Skip and store a gap",
            danger: true,
            work,
        },
        notice("bad", p(store.error)),
        h(SkipChoices, { store }),
    );
}

/** The address differs at each press, so that the button also works on the page that it leads to. */
function checkButton(store) {
    const open = () => (location.hash = tabAddress(store.name, "settings", { check: Date.now() }));
    return button({ type: "button", onClick: open }, "Check the source");
}

function remedies(store) {
    if (store.state === "WAITING") {
        return [
            h(InstallButton, { path: "/readers", url: store.settings.url }),
            a({ class: "button", href: "#/readers" }, "See the readers"),
        ];
    }
    return [
        checkButton(store),
        h(Action, { work: () => call("POST", `${storePath(store.name)}/start`) }, "Try again"),
        store.state === "FAILED" && repositionButton(store),
    ];
}

/** Shows the error and the warnings of a store or a sink. `actions` returns the buttons to show with an error. */
export function problems(status, actions = remedies) {
    return [
        status.error &&
            notice(
                status.state === "FAILED" ? "bad" : "warn",
                p(status.error),
                div({ class: "actions" }, actions(status)),
            ),
        status.warnings.map((warning) => notice("warn", p(warning))),
    ];
}
