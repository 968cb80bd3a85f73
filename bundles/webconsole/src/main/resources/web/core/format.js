export const NONE = "–";

const UNITS = ["B", "KB", "MB", "GB", "TB"];
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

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
 * Parses where to start in a log. Returns `{since}` for a time, which is local unless it has a zone, and `{from}` for
 * an offset, earliest or latest.
 */
export function parseStart(text) {
    const trimmed = text.trim();
    const instant =
        /^\d{4}-\d\d-\d\d/.test(trimmed) &&
        new Date(trimmed.length === 10 ? `${trimmed}T00:00` : trimmed.replace(" ", "T"));
    return instant && !Number.isNaN(instant.getTime())
        ? { since: instant.toISOString() }
        : { from: trimmed.replaceAll(",", "") };
}

/** Returns the scheme of a source's or a target's URL, without any `jdbc:` prefix. */
export const schemeOf = (url = "") => url.toLowerCase().match(/^(?:jdbc:)?([^:]+):/)?.[1];
