import { useAction } from "../core/hooks.js";
import { Fragment, h, tags, useEffect, useRef, useState } from "../core/ui.js";
import { failure } from "./basics.js";

const { button, dialog, footer, form, h2 } = tags;

function ConfirmDialog({ title, confirm, danger, work, onClose, children }) {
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
 * A button that opens a confirmation dialog. `work` receives the values of the dialog's fields. The dialog keeps the
 * props that it was opened with, so that `work` compares the input with what the user saw and not with later data.
 */
export function ConfirmButton({ buttonText, ...dialogProps }) {
    const [openProps, setOpenProps] = useState(null);
    return h(
        Fragment,
        null,
        button({ type: "button", onClick: () => setOpenProps(dialogProps) }, buttonText),
        openProps && h(ConfirmDialog, { ...openProps, onClose: () => setOpenProps(null) }),
    );
}
