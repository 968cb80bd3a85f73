import { notResponding, query, request, storePath } from "./api.js";
import { patternOf } from "./format.js";

/** A read stops after about this much text, however few records it has returned. */
const MAX_READ_BYTES = 16 << 20;
const MAX_VALUE_CHARACTERS = 20_000;

/** Keeps a JSON number's text, because a double would round a BIGINT. */
class ExactNumber {
    constructor(text) {
        this.text = text;
    }
}

function parse(line) {
    return JSON.parse(line, (_, value, context) => {
        if (typeof value !== "number") {
            return value;
        }
        // A browser that does not expose the source text may have rounded a large integer, so mark it as approximate.
        return new ExactNumber(
            context?.source ?? (Math.abs(value) > Number.MAX_SAFE_INTEGER ? `≈${value}` : String(value)),
        );
    });
}

function asText(value) {
    if (Array.isArray(value)) {
        return `[${value.map((element) => (typeof element === "string" ? JSON.stringify(element) : asText(element))).join(", ")}]`;
    }
    return value instanceof ExactNumber ? value.text : String(value);
}

/** Returns a value's kind, the start of its text and its full length; undefined if the value is absent. */
function displayValue(value) {
    if (value === undefined) {
        return undefined;
    }
    const text = asText(value);
    // The slice is cloned, because a slice would keep the whole text in memory.
    const start = text.length > MAX_VALUE_CHARACTERS ? structuredClone(text.slice(0, MAX_VALUE_CHARACTERS)) : text;
    return { kind: value === null ? "null" : typeof value === "string" ? "text" : "plain", start, length: text.length };
}

function messageOf(record) {
    return record.op === "message" ? `${record.prefix}: ${record.content}` : undefined;
}

function columnsOf(record) {
    const [before, after, key] = [record.before, record.after, record.key].map(
        (image) => new Map(Object.entries(image ?? {})),
    );
    const { untrusted = [], unchanged = [], fetched = [] } = record;
    return [...new Set([...before.keys(), ...after.keys(), ...untrusted, ...unchanged])].map((name) => {
        const [oldValue, newValue] = [before.get(name), after.get(name)];
        const differs = (oldValue === null) !== (newValue === null) || asText(oldValue) !== asText(newValue);
        return {
            name,
            before: displayValue(oldValue),
            after: displayValue(newValue),
            isKey: key.has(name),
            changed: oldValue !== undefined && newValue !== undefined && differs,
            untrusted: untrusted.includes(name),
            unchanged: unchanged.includes(name),
            fetched: fetched.includes(name),
        };
    });
}

/** Returns a key as the API takes it. */
function keyText(key) {
    const values = Object.entries(key).map(([name, value]) => [name, asText(value)]);
    return values.length === 1 && /^[\w.-]+$/.test(values[0][1])
        ? values[0][1]
        : JSON.stringify(Object.fromEntries(values));
}

function describe(record) {
    return {
        pattern: record.table === undefined ? "" : patternOf(record.schema ?? record.db, record.table),
        key: record.key && keyText(record.key),
        derived: record.derived,
        offset: Number(record.offset.text),
        op: record.op,
        tx: record.tx,
        time: record.time,
        table: record.table === undefined ? "" : `${record.schema ?? record.db}.${record.table}`,
        text: displayValue(record.sql ?? record.reason ?? record.outcome ?? messageOf(record)),
        columns: columnsOf(record),
    };
}

async function* linesOf(response) {
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    try {
        let pieces = [];
        for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
            const parts = chunk.value.split("\n");
            const rest = parts.pop();
            for (const part of parts) {
                yield pieces.join("") + part;
                pieces = [];
            }
            pieces.push(rest);
        }
    } catch (cause) {
        throw notResponding(cause);
    } finally {
        reader.cancel().catch(() => {});
    }
}

/** Reads a response's lines, until it ends or has given `limit` lines or MAX_READ_BYTES. `more` says if it goes on. */
export async function readLines(path, limit, signal) {
    const lines = [];
    let bytesRead = 0;
    for await (const line of linesOf(await request("GET", path, { signal }))) {
        if (lines.length === limit || bytesRead > MAX_READ_BYTES) {
            return { lines, more: true };
        }
        lines.push(line);
        bytesRead += line.length;
    }
    return { lines, more: false };
}

/**
 * Reads up to `limit` of a store's records or rows. `next` is the bound from which a later request goes on, and `more`
 * says whether the response had more.
 */
export async function readRecords(store, part, parameters, limit, signal) {
    const { lines, more } = await readLines(`${storePath(store)}/${part}${query(parameters)}`, limit + 1, signal);
    const end = lines.length > 0 && !lines.at(-1).startsWith('{"offset"') ? JSON.parse(lines.pop()) : undefined;
    if (end?.op === "error") {
        throw new Error(end.detail);
    }
    if (!end && !more) {
        throw notResponding();
    }
    const records = lines.slice(0, limit).map((line) => describe(parse(line)));
    const next = end?.nextOffset ?? records.at(-1).offset + (parameters.order === "desc" ? 0 : 1);
    return { records, next, more: !end };
}
