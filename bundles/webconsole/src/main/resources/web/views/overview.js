import { count, duration, plural, size } from "../core/format.js";
import { needsAttention } from "../core/stores.js";
import { Fragment, h, tags } from "../core/ui.js";
import { card, dataTable, stateBadge, numberCell } from "../parts/basics.js";
import { charts } from "../parts/chart.js";
import { isSnapshotRunning, snapshotProgress } from "../parts/snapshot.js";
import { problems } from "../parts/problems.js";
import { clusterProblem } from "./cluster.js";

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

/** A running sink counts as behind once it is this much later than its store. */
const BEHIND_MILLIS = 60_000;

const isBehind = (sink) => sink.lag > 0 && (sink.state === "STOPPED" || sink.lagMillis > BEHIND_MILLIS);

function sinksHeadline(sinks) {
    const [unhealthy, behind] = [sinks.filter(needsAttention), sinks.filter(isBehind)];
    const warnings = sinks.flatMap((sink) => sink.warnings).length;
    if (unhealthy.length > 0) {
        return attentionHeadline(unhealthy, "sink");
    }
    if (behind.length > 0) {
        const stopped = behind.every((sink) => sink.state === "STOPPED") ? "stopped and " : "";
        return ["warn", `${plural(behind.length, "sink")} ${behind.length === 1 ? "is" : "are"} ${stopped}behind`];
    }
    return warnings > 0 ? ["warn", `The sinks have ${plural(warnings, "warning")}`] : null;
}

function headline(stores, sinks, cluster, unreachable) {
    const unhealthy = stores.filter(needsAttention);
    const running = stores.filter((store) => store.state === "RUNNING").length;
    const warnings = stores.flatMap((store) => store.warnings).length;
    const repairing = new Set([...stores, ...(sinks.data ?? [])].flatMap((status) => status.repairing)).size;
    const ofSinks = sinksHeadline(sinks.data ?? []);
    const ofCluster = clusterProblem(cluster.data);
    if (unreachable || sinks.error) {
        return ["bad", "The status is unknown"];
    }
    if (unhealthy.length > 0) {
        return attentionHeadline(unhealthy, "store");
    }
    if (ofCluster) {
        return [ofCluster[0], a({ href: "#/cluster" }, ofCluster[1])];
    }
    if (ofSinks) {
        return [ofSinks[0], a({ href: "#/sinks" }, ofSinks[1])];
    }
    if (warnings > 0) {
        return ["warn", `${running} of ${stores.length} running, with ${plural(warnings, "warning")}`];
    }
    if (repairing > 0) {
        return ["busy", `Repairing ${plural(repairing, "table")}`];
    }
    return running === stores.length && sinks.data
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
            td(stateBadge(store.state), store.node && span({ class: "muted" }, ` on ${store.node}`)),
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

export function Overview({ stores, sinks, cluster, unreachable }) {
    if (stores.length === 0) {
        return welcome();
    }
    const [tone, text] = headline(stores, sinks, cluster, unreachable);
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
