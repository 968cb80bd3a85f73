import { announce, useAnnouncements, useRoute } from "./core/hooks.js";
import { needsAttention, useStores } from "./core/stores.js";
import { h, render, tags, useEffect, useRef } from "./core/ui.js";
import { loaded, notice } from "./parts/basics.js";
import { Cluster, useCluster } from "./views/cluster.js";
import { Comparison } from "./views/comparison.js";
import { NewStore } from "./views/form.js";
import { Overview } from "./views/overview.js";
import { Readers } from "./views/readers.js";
import { Sinks, useSinks } from "./views/sinks.js";
import { Store } from "./views/store.js";

const { a, button, header, img, main, nav, p } = tags;

const VIEWS = new Map([
    ["readers", Readers],
    ["sinks", Sinks],
    ["cluster", Cluster],
    ["comparison", Comparison],
    ["new", NewStore],
    ["stores", Store],
]);

function topBar(view, isClustered) {
    const ofSinks = view === Sinks || view === Comparison;
    return header(
        { class: "top-bar" },
        a({ class: "brand", href: "#/" }, img({ src: "cistern/logo.svg", alt: "" }), "Cistern"),
        nav(
            { "aria-label": "Main" },
            a({ href: "#/", "aria-current": view !== Readers && view !== Cluster && !ofSinks && "page" }, "Stores"),
            a({ href: "#/sinks", "aria-current": ofSinks && "page" }, "Sinks"),
            a({ href: "#/readers", "aria-current": view === Readers && "page" }, "Readers"),
            isClustered && a({ href: "#/cluster", "aria-current": view === Cluster && "page" }, "Cluster"),
        ),
        a({ class: "aside", href: "bundles" }, "Karaf console"),
    );
}

function App() {
    const { parts, parameters } = useRoute();
    const stores = useStores();
    const sinks = useSinks();
    const cluster = useCluster();
    const announcements = useAnnouncements();
    const content = useRef();
    const view = VIEWS.get(parts[0]) ?? Overview;
    const problemCount = [...(stores.data ?? []), ...(sinks.data ?? [])].filter(needsAttention).length;
    useEffect(() => {
        document.title = `${problemCount ? `(${problemCount}) ` : ""}${parts[1] ?? parts[0] ?? "stores"} · Cistern`;
    });
    // Move the keyboard focus into the new view, rather than leaving it on the link that was followed.
    useEffect(() => content.current.focus({ preventScroll: true }), [view, parts[1]]);
    return [
        topBar(view, cluster.data?.members.length > 0),
        main(
            { ref: content, tabindex: -1, class: stores.error && "stale" },
            announcements.length > 0 &&
                notice(
                    "warn",
                    announcements.map((text) => p(text)),
                    button({ onClick: () => announce() }, "Dismiss"),
                ),
            loaded(stores, (data) =>
                h(view, { stores: data, sinks, cluster, unreachable: Boolean(stores.error), parts, parameters }),
            ),
        ),
    ];
}

render(h(App), document.getElementById("app"));
