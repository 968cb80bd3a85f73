import { useAction } from "../core/hooks.js";
import { Fragment, h, tags, useEffect, useRef, useState } from "../core/ui.js";
import { failure } from "./basics.js";

const { button, dialog, footer, form, h2 } = tags;

function Question({ title, confirm, danger, work, onClose, children }) {
    const element = useRef();
    const { busy, error, run } = useAction();
    useEffect(() => element.current.showModal(), []);
    const submit = async (event) => {
        event.preventDefault();
        const values = Object.fromEntries(new FormData(event.target));
        if (!busy && (await run(() => work(values)))) {
            element.current?.close();
        }
    };
    return dialog(
        { ref: element, onClose, "aria-label": title },
        form(
            { onSubmit: submit },
            h2(title),
            children,
            failure(error),
            footer(
                button({ type: "button", onClick: () => element.current.close() }, "Cancel"),
                button({ class: danger ? "danger" : "primary", "aria-busy": busy }, confirm),
            ),
        ),
    );
}

/**
 * A button that asks first. The work gets the values of the fields among the children. The question stays as it was when it was
 * opened, so that its work compares the answer with what the person saw.
 */
export function Ask({ opener, ...question }) {
    const [asked, setAsked] = useState(null);
    return h(
        Fragment,
        null,
        button({ type: "button", onClick: () => setAsked(question) }, opener),
        asked && h(Question, { ...asked, onClose: () => setAsked(null) }),
    );
}
