import { call } from "../core/api.js";
import { count, time } from "../core/format.js";
import { h, tags, useEffect, useRef, useState } from "../core/ui.js";
import { Action, badge, card, empty, failure, loading } from "./basics.js";

const { code, details, div, li, p, pre, span, strong, summary, ul } = tags;

const OUTCOMES = { FAILED: ["bad", "Failed"], ADVICE: ["warn", "Advice"], OK: ["good", "OK"] };

const RECHECK_MILLIS = 5000;

/**
 * Runs checks on demand, and returns the latest one with the functions that run and discard it. While a result is
 * shown, its check is repeated, so that a new grant shows by itself. A refused login is not repeated, since that could
 * lock the account.
 */
export function useCheck() {
    const [check, setCheck] = useState(null);
    const latest = useRef(0);
    const run = async (path, settings) => {
        const requestNumber = ++latest.current;
        setCheck((previous) => ({ ...previous, error: null, busy: true }));
        const started = Date.now();
        const outcome = await call("POST", path, { body: settings }).then(
            (data) => ({ data }),
            (cause) => ({ error: cause.message }),
        );
        if (requestNumber === latest.current) {
            setCheck({ ...outcome, path, settings, started, ended: Date.now() });
        }
    };
    const discard = () => {
        latest.current++;
        setCheck(null);
    };
    useEffect(() => {
        const repeats = check?.data?.prerequisites[0]?.outcome === "OK" && !check.busy;
        // A check of a large catalogue is slow, and must not keep the server busy.
        const timer =
            repeats &&
            setInterval(
                () => document.hidden || run(check.path, check.settings),
                Math.max(RECHECK_MILLIS, 10 * (check.ended - check.started)),
            );
        return () => clearInterval(timer);
    }, [check]);
    return [check, run, discard];
}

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

/** Renders the prerequisites that a check of a source or a target has tested. */
export function prerequisites(title, { data, error, ended }) {
    if (!data) {
        return card(title, error ? failure(error) : loading());
    }
    const failedFirst = data.prerequisites.toSorted(
        (one, other) => (other.outcome === "FAILED") - (one.outcome === "FAILED"),
    );
    return card(
        title,
        ul({ class: "prerequisites" }, failedFirst.map(prerequisite)),
        span({ class: "muted" }, `at ${time(ended).slice(11)}`),
        span({ role: "status" }, data.ready ? badge("good", "Ready") : badge("bad", "Not ready")),
    );
}

/** Renders the result of a source check. `check` is null unless the user has run one for the current settings. */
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
    return [prerequisites("Source", check), check.data?.tables.length > 0 && tables(check.data)];
}
