import { call, sinkPath } from "../core/api.js";
import { count, plural, time } from "../core/format.js";
import { h, tags } from "../core/ui.js";
import { Action, card, dataTable, empty, failure, field, loaded, notice, numberCell } from "../parts/basics.js";
import { ConfirmButton } from "../parts/dialog.js";

const { a, div, h1, p, progress, strong, td, tr } = tags;

const KINDS = { MISSING: "Missing from the copy", EXTRA: "Only in the copy", DIFFERENT: "Different" };

const path = (sink) => `${sinkPath(sink.name)}/comparisons`;
const found = ({ missing, extra, different }) => missing + extra + different;

/** Describes a comparison's result in a few words. */
export function comparisonOutcome(comparison) {
    const left = found(comparison) - comparison.repaired;
    const outcomes = {
        RUNNING: "Comparing",
        FAILED: "The comparison failed",
        CANCELLED: "The comparison was cancelled",
    };
    return (
        outcomes[comparison.state] ??
        (left > 0
            ? `The copy differs in ${plural(left, "row")}`
            : found(comparison) > 0
              ? `Repaired ${plural(comparison.repaired, "row")}`
              : "The copy equals its source")
    );
}

function startButton(sink, repair) {
    const verb = repair ? "Compare and repair" : "Compare";
    return h(
        ConfirmButton,
        {
            buttonText: `${verb}…`,
            title: `${verb} ${sink.name}?`,
            confirm: verb,
            work: ({ include }) => call("POST", path(sink), { body: { include, repair } }),
        },
        p("The source's tables are read without a lock, at the store's snapshot.rate."),
        repair && p("Rows that differ are written again, and rows that only the copy has are deleted."),
        field(
            "Tables",
            { name: "include", placeholder: "All of the sink's tables" },
            "Patterns such as shop.orders, crm.*",
        ),
    );
}

function summary(comparison) {
    const { state, table, tables, tablesDone, rows, estimatedRows, waiting, endedAt } = comparison;
    const running = state === "RUNNING";
    const equal = state === "DONE" && found(comparison) === comparison.repaired;
    const details = [table, `${count(tablesDone)} of ${plural(tables, "table")}`, endedAt && time(endedAt)];
    return notice(
        running ? "busy" : equal ? "good" : "warn",
        div(
            { class: "snapshot" },
            p(strong(comparisonOutcome(comparison)), " · ", details.filter(Boolean).join(" · ")),
            running &&
                progress({
                    "aria-label": "Comparison",
                    max: estimatedRows || 1,
                    ...(estimatedRows > rows && { value: rows }),
                }),
            waiting && p({ class: "muted" }, `Waiting: ${waiting}`),
        ),
    );
}

function exampleRow({ table, kind, key, columns }) {
    const values = Object.entries(key).map(([column, value]) => `${column} = ${value}`);
    return tr(td(table), td({ class: "wrap" }, values.join(", ")), td(KINDS[kind]), td(columns.join(", ")));
}

function result(comparison) {
    const { rows, missing, extra, different, repaired, examples, error } = comparison;
    return [
        summary(comparison),
        failure(error),
        card(
            "Rows",
            dataTable(
                ["#Compared", "#Missing", "#Extra", "#Different", "#Repaired"],
                tr([rows, missing, extra, different, repaired].map((number) => numberCell(count(number)))),
            ),
        ),
        examples.length > 0 &&
            card("Examples", dataTable(["Table", "Key", "Difference", "Columns"], examples.map(exampleRow))),
    ];
}

function page(sink) {
    const actions =
        sink.comparison?.state === "RUNNING"
            ? h(Action, { work: () => call("DELETE", path(sink)) }, "Cancel")
            : [startButton(sink, false), startButton(sink, true)];
    return [
        div({ class: "title" }, h1(`Comparison of ${sink.name}`), div({ class: "actions" }, actions)),
        sink.comparison
            ? result(sink.comparison)
            : card(
                  "Rows",
                  empty(
                      "This copy has not been compared yet",
                      "A comparison checks every row against the source, while both are written to.",
                  ),
              ),
    ];
}

export function Comparison({ sinks, parts }) {
    return loaded(sinks, (all) => {
        const sink = all.find(({ name }) => name === parts[1]);
        return sink
            ? page(sink)
            : empty(
                  `There is no sink named ${parts[1]}`,
                  "It may have been deleted.",
                  a({ href: "#/sinks" }, "Show the sinks"),
              );
    });
}
