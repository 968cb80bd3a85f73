import { count, duration, plural, size } from "../core/format.js";
import { needsAttention } from "../core/stores.js";
import { Fragment, h, tags } from "../core/ui.js";
import { card, dataTable, stateBadge, numberCell } from "../parts/basics.js";
import { charts } from "../parts/chart.js";
import { isSnapshotRunning, snapshotProgress } from "../parts/snapshot.js";
import { problems } from "../parts/problems.js";

const { a, div, h1, li, ol, p, section, span, strong, td, tr } = tags;

const newStore = (text) => a({ class: "button primary", href: "#/new" }, text);

function welcome() {
    return section(
        { class: "card welcome" },
        h1("Capture your first database"),
        p(
            "A store reads one database's log, keeps the committed changes here, and serves them to any number of consumers.",
        ),
        ol(
            li(strong("Connect"), span("Choose the kind of database, and give its address and an account.")),
            li(
                strong("Check"),
                span("Cistern tests the database, and shows the statements for anything that is missing."),
            ),
            li(strong("Watch"), span("Changes arrive as they are committed, and can be replayed.")),
        ),
        newStore("Create a store"),
    );
}

function attentionHeadline(unhealthy, noun) {
    const tone = unhealthy.some(({ state }) => state === "FAILED") ? "bad" : "warn";
    return [tone, `${plural(unhealthy.length, noun)} ${unhealthy.length === 1 ? "needs" : "need"} attention`];
}

function headline(stores, sinks) {
    const unhealthy = stores.filter(needsAttention);
    const running = stores.filter((store) => store.state === "RUNNING").length;
    const warnings = stores.reduce((sum, store) => sum + store.warnings.length, 0);
    if (unhealthy.length > 0) {
        return attentionHeadline(unhealthy, "store");
    }
    if (sinks.some(needsAttention)) {
        const [tone, text] = attentionHeadline(sinks.filter(needsAttention), "sink");
        return [tone, a({ href: "#/sinks" }, text)];
    }
    if (warnings > 0) {
        return ["warn", `${running} of ${stores.length} running, with ${plural(warnings, "warning")}`];
    }
    return running === stores.length
        ? ["good", "All is well"]
        : ["off", `${running} of ${plural(stores.length, "store")} running`];
}

function rows(store) {
    const hasDetails = store.error || store.warnings.length > 0 || isSnapshotRunning(store);
    return h(
        Fragment,
        { key: store.name },
        tr(
            { class: hasDetails && "joined" },
            td(a({ class: "name", href: `#/stores/${store.name}` }, store.name)),
            td(stateBadge(store.state)),
            td({ class: "muted wrap" }, store.settings.url),
            numberCell(duration(store.lagMillis)),
            numberCell(count(store.rate)),
            numberCell(count(store.nextOffset)),
            numberCell(size(store.bytes)),
        ),
        hasDetails &&
            tr(
                td(
                    { colspan: 7, class: "problems" },
                    problems(store),
                    isSnapshotRunning(store) && snapshotProgress(store),
                ),
            ),
    );
}

export function Overview({ stores, sinks }) {
    if (stores.length === 0) {
        return welcome();
    }
    const [tone, text] = headline(stores, sinks.data ?? []);
    const urgentFirst = stores.toSorted((one, other) => needsAttention(other) - needsAttention(one));
    return [
        div({ class: "title" }, h1(span({ class: `light ${tone}` }), text), newStore("New store")),
        card(
            "Stores",
            dataTable(["Store", "State", "Source", "#Lag", "#Records/s", "#Records", "#Size"], urgentFirst.map(rows)),
        ),
        charts(stores),
    ];
}
