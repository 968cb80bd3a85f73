// Built from the origin, because fetch refuses a URL with credentials, which the page's own address may contain.
const BASE = `${location.origin}${location.pathname}/api/v1`;

/** Builds a query string, leaving out empty values. */
export function query(values) {
    const entries = Object.entries(values).filter(([, value]) => value !== undefined && value !== null && value !== "");
    return entries.length === 0 ? "" : `?${new URLSearchParams(entries)}`;
}

export const sinkPath = (name) => `/sinks/${encodeURIComponent(name)}`;

export const storePath = (name) => `/stores/${encodeURIComponent(name)}`;

/** A status that takes longer than this is no longer true. Searches and actions can rightly take minutes. */
const STATUS_TIMEOUT_MILLIS = 5000;
const TIMEOUT_MILLIS = 600_000;

/** An error that may pass by itself, so that a load is worth repeating. */
export class UnavailableError extends Error {}

export const notResponding = (cause) =>
    new UnavailableError("Cistern is not responding. Check that it is running.", { cause });

export const urlOf = (path) => BASE + path;

/** Sends an API request. On an error status, throws with the cause and the remedy that the server gives. */
export async function request(method, path, { body, headers, signal, timeoutMillis = TIMEOUT_MILLIS } = {}) {
    const json = body !== undefined && !(body instanceof Blob);
    const response = await fetch(urlOf(path), {
        method,
        signal: AbortSignal.any([AbortSignal.timeout(timeoutMillis), signal].filter(Boolean)),
        headers: { "Content-Type": json ? "application/json" : "application/octet-stream", ...headers },
        body: json ? JSON.stringify(body) : body,
    }).catch((cause) => Promise.reject(notResponding(cause)));
    if (!response.ok) {
        const { detail } = await response.json().catch(() => ({}));
        const Kind = detail === undefined || response.status === 503 ? UnavailableError : Error;
        throw new Kind(detail ?? `Cistern responded with status ${response.status}. It may be starting.`);
    }
    return response;
}

export async function call(method, path, options) {
    const response = await request(method, path, options);
    return response.status === 204 ? null : response.json().catch((cause) => Promise.reject(notResponding(cause)));
}

/** Loads a status that is polled, and soon gives up on a Cistern that hangs. */
export const getStatus = (path, signal) => call("GET", path, { signal, timeoutMillis: STATUS_TIMEOUT_MILLIS });

/**
 * Creates a store or a sink if there are no `original` settings. Otherwise sends only the settings that differ from the
 * original ones, so that a form does not undo someone else's changes.
 */
export function saveSettings(path, original, settings) {
    if (!original) {
        return call("PUT", path, { body: settings, headers: { "If-None-Match": "*" } });
    }
    const changed = Object.keys({ ...original, ...settings })
        .map((key) => [key, settings[key] ?? ""])
        .filter(([key, value]) => value !== (original[key] ?? ""));
    return call("PATCH", path, { body: Object.fromEntries(changed) });
}
