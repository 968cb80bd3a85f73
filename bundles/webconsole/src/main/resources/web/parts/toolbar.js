import { query } from "../core/api.js";
import { parsePosition, showPosition, startAt } from "../core/format.js";
import { useAction } from "../core/hooks.js";
import { tabAddress } from "../core/links.js";
import { tags } from "../core/ui.js";
import { failure, field } from "./basics.js";

const { form } = tags;

const FIELDS = {
    include: ["Tables", "shop.orders"],
    key: ["Key", '4711 or {"a":1}'],
    op: ["Ops", "update,delete"],
    tx: ["Transaction", "any"],
    start: ["From", "offset or time"],
    until: ["Before", "offset or time"],
    at: ["As of", "now, an offset or a time"],
};
const POSITIONS = ["start", "until", "at"];

/**
 * A form whose fields are the parameters in a tab's address. Submitting it loads the tab again, even if they are the
 * same. The name and value of the pressed button become a parameter too.
 */
export function Toolbar({ store, tab, fields, parameters, children }) {
    const { error, run } = useAction();
    const submit = (event) => {
        event.preventDefault();
        const entries = [...new FormData(event.target, event.submitter)];
        run(async () => {
            const { start, ...rest } = Object.fromEntries(
                entries.map(([name, text]) => [name, POSITIONS.includes(name) ? parsePosition(text) : text.trim()]),
            );
            location.hash = tabAddress(store.name, tab, { ...rest, ...(start && startAt(start)) });
        });
    };
    const values = { ...parameters, start: parameters.since ?? parameters.from };
    const input = (name) =>
        field(FIELDS[name][0], {
            name,
            placeholder: FIELDS[name][1],
            defaultValue: POSITIONS.includes(name) ? showPosition(values[name]) : values[name],
        });
    return [
        form(
            { class: "toolbar", role: "search", key: query(parameters), onSubmit: submit },
            fields.map(input),
            children,
        ),
        failure(error),
    ];
}
