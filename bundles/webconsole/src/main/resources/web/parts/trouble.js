import { call, query, storePath } from "../core/api.js";
import { h, tags } from "../core/ui.js";
import { Action, field, notice } from "./basics.js";
import { Ask } from "./dialog.js";

const { a, div, p } = tags;

function reposition(store) {
    return h(
        Ask,
        {
            opener: "Skip ahead…",
            title: `Move ${store.name} past what it cannot read`,
            confirm: "Skip and store a gap",
            danger: true,
            work: ({ to }) => call("POST", `${storePath(store.name)}/reposition${query({ to })}`),
        },
        p("The changes that are skipped never reach this store. A gap record tells its consumers so."),
        field(
            "Go on at",
            {
                name: "to",
                defaultValue: store.error.match(/name and (next|now)/)?.[1],
                placeholder: "the source's oldest log",
            },
            "next skips one transaction. You can also give now, or a position of the source.",
        ),
    );
}

function repair(store, message) {
    return (
        message.includes("cdc:repair") &&
        h(
            Ask,
            {
                opener: "Repair…",
                title: `Repair the log of ${store.name}`,
                confirm: "Repair and store a gap",
                danger: true,
                work: () => call("POST", `${storePath(store.name)}/repair`),
            },
            p("What is sound keeps its offsets. A gap record takes the place of the rest, and tells consumers so."),
            p("If a backup holds the damaged file, restore that instead."),
        )
    );
}

function remedies(store) {
    const feature = store.error.match(/feature:install ([\w.-]+)/)?.[1];
    if (store.state === "WAITING") {
        return feature
            ? h(
                  Action,
                  { primary: true, work: () => call("POST", `/features/${feature}/install`) },
                  `Install ${feature}`,
              )
            : a({ class: "button", href: "#/readers" }, "See the readers");
    }
    return [
        a({ class: "button", href: `#/stores/${store.name}/settings?check=1` }, "Check the source"),
        h(Action, { work: () => call("POST", `${storePath(store.name)}/start`) }, "Try again"),
        store.error.includes("cdc:reposition") && reposition(store),
        repair(store, store.error),
    ];
}

/** A store's error with the buttons that can mend it, and its warnings. */
export function trouble(store) {
    return [
        store.error &&
            notice(
                store.state === "FAILED" ? "bad" : "warn",
                p(store.error),
                div({ class: "actions" }, remedies(store)),
            ),
        store.warnings.map((warning) => notice("warn", p(warning), repair(store, warning))),
    ];
}
