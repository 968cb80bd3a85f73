import { query, request, storePath } from "./api.js";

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

function describe(record) {
    return {
        offset: Number(record.offset.text),
        op: record.op,
        tx: record.tx,
        time: record.time,
        table: record.table === undefined ? "" : `${record.schema ?? record.db}.${record.table}`,
        text: displayValue(record.sql ?? record.reason ?? record.outcome),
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
    } finally {
        reader.cancel().catch(() => {});
    }
}

/** Reads records up to MAX_READ_BYTES, and returns the last `keep` of them. `next` is the offset to resume from. */
export async function readRecords(store, parameters, keep, signal) {
    const response = await request("GET", `${storePath(store)}/records${query(parameters)}`, { signal });
    const lines = [];
    let bytesRead = 0;
    let end;
    for await (const line of linesOf(response)) {
        if (!line.startsWith('{"offset"')) {
            end = JSON.parse(line);
            break;
        }
        lines.push(line);
        bytesRead += line.length;
        if (bytesRead > MAX_READ_BYTES) {
            break;
        }
    }
    if (end?.op === "error") {
        throw new Error(end.detail);
    }
    const records = lines.slice(-keep).map((line) => describe(parse(line)));
    return {
        records,
        dropped: lines.length - records.length,
        next: end?.nextOffset ?? (records.at(-1)?.offset ?? -1) + 1,
    };
}
