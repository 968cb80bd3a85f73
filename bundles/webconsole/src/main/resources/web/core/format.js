export const NONE = "–";

const UNITS = ["B", "KB", "MB", "GB", "TB"];
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

const isTime = (text) => /^\d{4}-/.test(text);

const orNone = (format) => (value) => (value === null || value === undefined ? NONE : format(value));

export const count = orNone((value) => Math.round(value).toLocaleString("en"));

export const compact = orNone((value) => COMPACT.format(value));

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const size = orNone((bytes) => {
    const power = Math.min(UNITS.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
    return `${(bytes / 1024 ** power).toFixed(power === 0 ? 0 : 1)} ${UNITS[power]}`;
});

export const duration = orNone((millis) => {
    const [unit, length] = [
        ["d", 86_400_000],
        ["h", 3_600_000],
        ["min", 60_000],
        ["s", 1000],
    ].find(([, unitMillis]) => millis >= unitMillis) ?? ["ms", 1];
    return `${Number((millis / length).toFixed(millis < 10 * length && length > 1 ? 1 : 0))} ${unit}`;
});

/** Formats an instant in the browser's time zone. The Swedish locale gives the ISO 8601 layout. */
export const time = orNone((instant) => new Date(instant).toLocaleString("sv"));

/**
 * Turns an offset or a time, as the console prints them, into what the API takes. A time is local unless it has a zone.
 * Throws for a local time that does not exist, which `Date` would move to another day or hour.
 */
export function parsePosition(text = "") {
    const trimmed = text.trim();
    const local = trimmed.match(/^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d)(:\d\d(?:\.\d+)?)?)?$/);
    if (!local) {
        return isTime(trimmed) ? trimmed : trimmed.replace(/[,\s]/g, "");
    }
    const [, day, minute = "00:00", second = ""] = local;
    const instant = new Date(`${day}T${minute}${second}`);
    if (!time(instant).startsWith(`${day} ${minute}`)) {
        throw new Error(`There is no such time as ${trimmed} in this time zone. Check the day and the hour.`);
    }
    return instant.toISOString();
}

/** The inverse of `parsePosition`, for a field's value. A fraction of a second is kept. */
export function showPosition(position = "") {
    const utc = position.match(/^\d{4}-.*?(\.\d+)?Z$/);
    return utc && !Number.isNaN(Date.parse(position)) ? time(position) + (Number(utc[1]) ? utc[1] : "") : position;
}

/** Returns the API's parameter for where a range starts. */
export const startAt = (position) => (isTime(position) ? { since: position } : { from: position });

/** Returns a pattern that matches only this table. */
export const patternOf = (...parts) =>
    parts.map((part) => (/^\w+$/.test(part) ? part : `"${part.replaceAll('"', '""')}"`)).join(".");

/** As `patternOf`, for a name that has the form namespace.table. */
export const patternOfName = (name) => patternOf(...name.split(/\.(.*)/s, 2));

/** Returns the scheme of a source's or a target's URL, without any `jdbc:` prefix. */
export const schemeOf = (url = "") => url.toLowerCase().match(/^(?:jdbc:)?([^:]+):/)?.[1];
