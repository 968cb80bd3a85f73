import { call, storePath } from "../core/api.js";
import { count, duration, plural } from "../core/format.js";
import { h, tags } from "../core/ui.js";
import { field, notice } from "./basics.js";
import { ConfirmButton } from "./dialog.js";

const { div, p, progress, strong } = tags;

const path = (store) => `${storePath(store.name)}/snapshots`;

const OUTCOMES = { DONE: "is done", FAILED: "has failed", CANCELLED: "was cancelled" };

export const isSnapshotRunning = (store) => store.snapshot?.state === "RUNNING";

export function snapshotButton(store) {
    const work = ({ include }) => call("POST", path(store), { body: { include } });
    return h(
        ConfirmButton,
        { buttonText: "Snapshot…", title: `Take a snapshot into ${store.name}?`, confirm: "Start snapshot", work },
        p(
            "Each existing row is added to the log as a read record, while capture continues. The source's tables are not locked.",
        ),
        field(
            "Tables",
            { name: "include", placeholder: "All captured tables" },
            "Patterns such as shop.orders, crm.*. The setting snapshot.rate limits the rows per second.",
        ),
    );
}

function cancelButton(store) {
    const work = () => call("DELETE", path(store));
    return h(
        ConfirmButton,
        { buttonText: "Cancel snapshot…", title: "Cancel the snapshot?", confirm: "End snapshot", danger: true, work },
        p(
            "The rows already read stay in the log. If the snapshot was repairing a gap, a new gap is stored, and sinks stop there.",
        ),
    );
}

/** Renders the progress of a running snapshot. */
export function snapshotProgress(store) {
    const { table, tables, tablesDone, rows, estimatedRows, secondsLeft, waiting } = store.snapshot;
    const estimated = estimatedRows > rows;
    const heading = table ? `Snapshot of ${table}` : "Listing the tables";
    const summary = [
        `${count(tablesDone)} of ${plural(tables, "table")}`,
        estimated ? `${count(rows)} of about ${plural(estimatedRows, "row")}` : plural(rows, "row"),
        secondsLeft !== null && `${duration(secondsLeft * 1000)} left`,
    ];
    return notice(
        "busy",
        div(
            { class: "snapshot" },
            p(strong(heading), " · ", summary.filter(Boolean).join(" · ")),
            progress({ "aria-label": "Snapshot", max: estimatedRows || 1, ...(estimated && { value: rows }) }),
            waiting && p({ class: "muted" }, `Waiting: ${waiting}`),
        ),
        store.state === "RUNNING" && cancelButton(store),
    );
}

/** Describes in a few words how the latest snapshot ended. */
export function snapshotOutcome({ snapshot }) {
    const outcome = snapshot?.tables > 0 && OUTCOMES[snapshot.state];
    return outcome && ` · Its snapshot ${outcome}, after ${plural(snapshot.rows, "row")}`;
}
