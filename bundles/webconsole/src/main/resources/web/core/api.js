// The origin leaves out a user and a password that the page's own address may have, which fetch refuses.
const BASE = `${location.origin}${location.pathname}/api/v1`;

/** A query of the values that are not empty. */
export function query(values) {
    const given = Object.entries(values).filter(([, value]) => value !== undefined && value !== null && value !== "");
    return given.length === 0 ? "" : `?${new URLSearchParams(given)}`;
}

export const storePath = (name) => `/stores/${encodeURIComponent(name)}`;

/** Fails with the cause and the remedy that the server gives. */
export async function request(method, path, { body, headers, signal } = {}) {
    let response;
    try {
        const json = body !== undefined && !(body instanceof Blob);
        response = await fetch(BASE + path, {
            method,
            signal,
            headers: { "Content-Type": json ? "application/json" : "application/octet-stream", ...headers },
            body: json ? JSON.stringify(body) : body,
        });
    } catch (cause) {
        throw new Error("Cistern does not answer. Check that it is running.", { cause });
    }
    if (!response.ok) {
        const problem = await response.json().catch(() => ({}));
        throw new Error(problem.detail ?? `Cistern answered with status ${response.status}. It may be starting.`);
    }
    return response;
}

export async function call(method, path, options) {
    const response = await request(method, path, options);
    return response.status === 204 ? null : response.json();
}

/** Creates a store or a sink, or changes only the settings that differ from those that its form was opened with. */
export function saveSettings(path, opened, settings) {
    if (!opened) {
        return call("PUT", path, { body: settings, headers: { "If-None-Match": "*" } });
    }
    const changed = Object.keys({ ...opened, ...settings })
        .map((key) => [key, settings[key] ?? ""])
        .filter(([key, value]) => value !== (opened[key] ?? ""));
    return call("PATCH", path, { body: Object.fromEntries(changed) });
}
