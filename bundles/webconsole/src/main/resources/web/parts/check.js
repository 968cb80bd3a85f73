import { count } from "../core/format.js";
import { h, tags } from "../core/ui.js";
import { Action, badge, card, empty, failure, loading } from "./basics.js";

const { code, details, div, li, p, pre, span, strong, summary, ul } = tags;

const OUTCOMES = { FAILED: ["bad", "Failed"], ADVICE: ["warn", "Advice"], OK: ["good", "OK"] };

function statements(lines) {
    const text = lines.join("\n");
    // Browsers offer the clipboard only to secure pages.
    return div(
        { class: "statements" },
        pre(code(text)),
        navigator.clipboard && h(Action, { work: () => navigator.clipboard.writeText(text) }, "Copy"),
    );
}

function prerequisite({ name, outcome, detail, statements: lines }) {
    const fix = outcome === "FAILED" ? statements(lines) : details(summary("Statements"), statements(lines));
    return li(
        { key: name },
        badge(...OUTCOMES[outcome]),
        div(p(strong(name), " ", span(detail)), lines.length > 0 && fix),
    );
}

function tables({ tables: listed, included, excluded }) {
    const items = listed.map((table) =>
        li({ class: table.included ? "included" : "excluded" }, table.included ? table.name : h("s", null, table.name)),
    );
    return card(
        "Tables",
        ul({ class: "matches", tabindex: 0, "aria-label": "Tables" }, items),
        span({ class: "muted" }, `${count(included)} of ${count(included + excluded)} are captured`),
    );
}

/** Renders the result of a source check. `check` is null until the user has run one. */
export function checkResult(check) {
    if (check === null) {
        return card(
            "Source",
            empty(
                "Not checked yet",
                "A check tests the source's prerequisites, shows how to fix any problems, and lists the matching tables.",
            ),
        );
    }
    const { data, error, busy } = check;
    if (!data) {
        return card("Source", error ? failure(error) : loading());
    }
    const failedFirst = data.prerequisites.toSorted(
        (one, other) => (other.outcome === "FAILED") - (one.outcome === "FAILED"),
    );
    return [
        card(
            "Source",
            ul({ class: "prerequisites", "aria-busy": busy }, failedFirst.map(prerequisite)),
            span({ role: "status" }, data.ready ? badge("good", "Ready") : badge("bad", "Not ready")),
        ),
        data.tables.length > 0 && tables(data),
    ];
}
