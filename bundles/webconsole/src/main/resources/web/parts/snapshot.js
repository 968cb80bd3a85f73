import { call, storePath } from "../core/api.js";
import { count, duration, plural } from "../core/format.js";
import { h, tags } from "../core/ui.js";
import { field, notice } from "./basics.js";
import { Ask } from "./dialog.js";

const { div, p, progress, strong } = tags;

const path = (store) => `${storePath(store.name)}/snapshots`;

const ENDINGS = { DONE: "is done", FAILED: "has failed", CANCELLED: "was cancelled" };

export const isCopying = (store) => store.snapshot?.state === "RUNNING";

export function snapshotStarter(store) {
    const work = ({ include }) => call("POST", path(store), { body: { include } });
    return h(
        Ask,
        { opener: "Snapshot…", title: `Copy existing rows into ${store.name}?`, confirm: "Copy", work },
        p("Each row goes into the log as a read record, while capture goes on. The source's tables are not locked."),
        field(
            "Tables",
            { name: "include", placeholder: "All captured tables" },
            "Globs such as shop.orders, crm.*. The setting snapshot.rate limits the rows per second.",
        ),
    );
}

function canceller(store) {
    const work = () => call("DELETE", path(store));
    return h(
        Ask,
        { opener: "Cancel snapshot…", title: "Cancel the snapshot?", confirm: "End it", danger: true, work },
        p("The rows that it has copied stay in the log. If it was to repair a gap, sinks stop at a new one."),
    );
}

/** The progress of a snapshot that is running. */
export function snapshotProgress(store) {
    const { table, tables, tablesDone, rows, estimatedRows, secondsLeft, waiting } = store.snapshot;
    const estimated = estimatedRows > rows;
    const figures = [
        `${count(tablesDone)} of ${plural(tables, "table")}`,
        estimated ? `${count(rows)} of about ${plural(estimatedRows, "row")}` : plural(rows, "row"),
        secondsLeft !== null && `${duration(secondsLeft * 1000)} left`,
    ];
    return notice(
        "busy",
        div(
            { class: "snapshot" },
            p(strong(table ? `Copying ${table}` : "Listing the tables"), " · ", figures.filter(Boolean).join(" · ")),
            progress({ "aria-label": "Snapshot", max: estimatedRows || 1, ...(estimated && { value: rows }) }),
            waiting && p({ class: "muted" }, `Waiting: ${waiting}`),
        ),
        store.state === "RUNNING" && canceller(store),
    );
}

/** How the latest snapshot ended, in a few words. */
export function snapshotEnding({ snapshot }) {
    const ending = snapshot?.tables > 0 && ENDINGS[snapshot.state];
    return ending && ` · Its snapshot ${ending}, after ${plural(snapshot.rows, "row")}`;
}
