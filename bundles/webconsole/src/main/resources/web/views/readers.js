import { h, tags } from "../core/ui.js";
import { Plugins, READERS } from "../parts/plugins.js";

const { div, h1 } = tags;

export function Readers({ stores }) {
    return [
        div({ class: "title" }, h1("Readers")),
        h(Plugins, { title: "Installed and available", kind: READERS, users: stores }),
    ];
}
