import { useAction } from "../core/hooks.js";
import { Fragment, h, tags } from "../core/ui.js";

const { button, div, h2, h3, header, input, label, p, section, small, span, table, tbody, th, thead, tr } = tags;

const TONES = { RUNNING: "good", STARTING: "busy", RETRYING: "warn", WAITING: "warn", FAILED: "bad", STOPPED: "off" };

export const badge = (tone, text) => span({ class: `badge ${tone}` }, text);

export const stateBadge = (state) => badge(TONES[state] ?? "off", state[0] + state.slice(1).toLowerCase());

export const notice = (tone, ...content) =>
    div({ class: `notice ${tone}`, role: tone === "bad" ? "alert" : "status" }, ...content);

export const failure = (error) => error && notice("bad", p(error));

export const loading = () => p({ class: "loading", role: "status" }, "Loading…");

export const empty = (title, text, ...actions) => div({ class: "empty" }, h3(title), p(text), ...actions);

export const card = (title, content, ...aside) => section({ class: "card" }, header(h2(title), ...aside), content);

/** What a load has come to: its data as a view, its failure, or neither yet. */
export const loaded = ({ data, error }, view) => [failure(error), data ? view(data) : !error && loading()];

/** A heading that starts with # belongs to a column of figures. */
export function dataTable(headings, rows) {
    const cells = headings.map((heading) =>
        th({ scope: "col", class: heading.startsWith("#") && "figure" }, heading.replace("#", "")),
    );
    return div({ class: "scroll" }, table(thead(tr(cells)), tbody(rows)));
}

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

/** A button whose work takes a while and may fail. It keeps the focus meanwhile. */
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
