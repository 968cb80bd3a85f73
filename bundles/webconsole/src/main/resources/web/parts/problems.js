// The buttons here are chosen by the state and the settings of a store or a sink, never by the text of its error.
import { call, query, storePath } from "../core/api.js";
import { schemeOf } from "../core/format.js";
import { useLoad } from "../core/hooks.js";
import { h, tags } from "../core/ui.js";
import { Action, field, notice } from "./basics.js";
import { ConfirmButton } from "./dialog.js";

const { a, div, p } = tags;

const PLUGIN_POLL_MILLIS = 3000;

/**
 * For a store or a sink that waits: installs the reader or the kind of sink for its URL, if that is not running.
 * Otherwise some other bundle is missing, so it links to Karaf's list of features. `path` lists the candidates.
 */
export function InstallButton({ path, url }) {
    const { data: plugins } = useLoad(path, (signal) => call("GET", path, { signal }), PLUGIN_POLL_MILLIS);
    const feature = plugins?.find((plugin) => !plugin.installed && plugin.schemes.includes(schemeOf(url)))?.feature;
    return feature
        ? h(Action, { primary: true, work: () => call("POST", `/features/${feature}/install`) }, `Install ${feature}`)
        : plugins && a({ class: "button", href: "features" }, "See the features");
}

function repositionButton(store) {
    return h(
        ConfirmButton,
        {
            buttonText: "Skip ahead…",
            title: `Skip changes that ${store.name} cannot read`,
            confirm: "Skip and store a gap",
            danger: true,
            work: ({ to }) => call("POST", `${storePath(store.name)}/reposition${query({ to })}`),
        },
        notice("bad", p(store.error)),
        p(
            "Do this only if the error advises cdc:reposition. The skipped changes never reach this store, and a gap record tells its consumers so.",
        ),
        field(
            "Resume at",
            { name: "to", placeholder: "the source's oldest log" },
            "next skips one transaction. You can also give now, a time, or a source position.",
        ),
    );
}

function remedies(store) {
    if (store.state === "WAITING") {
        return [
            h(InstallButton, { path: "/readers", url: store.settings.url }),
            a({ class: "button", href: "#/readers" }, "See the readers"),
        ];
    }
    return [
        a({ class: "button", href: `#/stores/${store.name}/settings?check=1` }, "Check the source"),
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
