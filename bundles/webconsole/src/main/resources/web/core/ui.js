// Exports Preact, and a function for each HTML tag. Text is only passed as a child, so it is never parsed as markup.
export const { h, render, Fragment } = globalThis.preact;
export const { useEffect, useRef, useState } = globalThis.preactHooks;

/** Returns a function that takes optional attributes, followed by the children. */
function tag(name) {
    return (first, ...rest) => {
        if (first?.constructor === Object) {
            return h(name, first, ...rest);
        }
        return h(name, null, first, ...rest);
    };
}

export const tags = new Proxy({}, { get: (_, name) => tag(name) });
