import { useAction } from "../core/hooks.js";
import { Fragment, h, tags } from "../core/ui.js";

const { button, div, h2, h3, header, input, label, p, section, small, span, table, tbody, td, th, thead, tr } = tags;

const TONES = { RUNNING: "good", STARTING: "busy", RETRYING: "warn", WAITING: "warn", FAILED: "bad", STOPPED: "off" };

export const badge = (tone, text) => span({ class: `badge ${tone}` }, text);

export const stateBadge = (state) => badge(TONES[state] ?? "off", state[0] + state.slice(1).toLowerCase());

export const notice = (tone, ...content) =>
    div({ class: `notice ${tone}`, role: tone === "bad" ? "alert" : "status" }, ...content);

export const failure = (error) => error && notice("bad", p(error));

export const loading = () => p({ class: "loading", role: "status" }, "Loading…");

export const empty = (title, text, ...actions) => div({ class: "empty" }, h3(title), p(text), ...actions);

export const card = (title, content, ...aside) => section({ class: "card" }, header(h2(title), ...aside), content);

/** Renders the result of `useLoad`: any error, and the data through `view` or else a loading indicator. */
export const loaded = ({ data, error }, view) => [failure(error), data ? view(data) : !error && loading()];

/** A heading that starts with # marks a right-aligned column of numbers. */
export function dataTable(headings, rows) {
    const cells = headings.map((heading) =>
        th({ scope: "col", class: heading.startsWith("#") && "numeric" }, heading.replace("#", "")),
    );
    return div({ class: "scroll" }, table(thead(tr(cells)), tbody(rows)));
}

export const numberCell = (text) => td({ class: "numeric" }, text);

export function field(title, attributes, hint) {
    const hintId = hint && `${attributes.name}-hint`;
    return div(
        { class: "field", key: attributes.name },
        label(
            span(title),
            input({ type: "text", spellcheck: false, autocomplete: "off", "aria-describedby": hintId, ...attributes }),
        ),
        hint && small({ id: hintId }, hint),
    );
}

/** A button that runs a request and shows its error. It is not disabled meanwhile, so that it keeps the focus. */
export function Action({ work, primary, children }) {
    const { busy, error, run } = useAction();
    return h(
        Fragment,
        null,
        button(
            { type: "button", class: primary && "primary", "aria-busy": busy, onClick: () => busy || run(work) },
            children,
        ),
        error && span({ class: "action-error", role: "alert" }, error),
    );
}
