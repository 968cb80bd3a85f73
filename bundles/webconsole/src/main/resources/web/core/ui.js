// Preact, and a function for each HTML tag. Text is only ever given as a child, so it is never read as markup.
export const { h, render, Fragment } = globalThis.preact;
export const { useEffect, useRef, useState } = globalThis.preactHooks;

/** A tag takes its attributes, if it has any, and then its children. */
function tag(name) {
    return (first, ...rest) => {
        if (first?.constructor === Object) {
            return h(name, first, ...rest);
        }
        return h(name, null, first, ...rest);
    };
}

export const tags = new Proxy({}, { get: (_, name) => tag(name) });
