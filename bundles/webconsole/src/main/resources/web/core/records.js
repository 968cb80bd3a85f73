import { query, request, storePath } from "./api.js";

/** One read ends here, however few records that is. */
const BUDGET_BYTES = 16 << 20;
const KEPT_CHARACTERS = 20_000;

/** A number as it was written, since a double would round a BIGINT. */
class Exact {
    constructor(text) {
        this.text = text;
    }
}

function parse(line) {
    return JSON.parse(line, (_, value, context) => {
        if (typeof value !== "number") {
            return value;
        }
        // A browser that does not give the source cannot vouch for a large integer.
        return new Exact(context?.source ?? (Math.abs(value) > Number.MAX_SAFE_INTEGER ? `≈${value}` : String(value)));
    });
}

function asText(value) {
    if (Array.isArray(value)) {
        return `[${value.map((element) => (typeof element === "string" ? JSON.stringify(element) : asText(element))).join(", ")}]`;
    }
    return value instanceof Exact ? value.text : String(value);
}

/** A value for showing: undefined if it is absent, and else its kind, its start and its length. */
function shown(value) {
    if (value === undefined) {
        return undefined;
    }
    const text = asText(value);
    // A slice alone would keep the whole text in memory.
    const start = text.length > KEPT_CHARACTERS ? structuredClone(text.slice(0, KEPT_CHARACTERS)) : text;
    return { kind: value === null ? "null" : typeof value === "string" ? "text" : "plain", start, length: text.length };
}

function columnsOf(record) {
    const [before, after, key] = [record.before, record.after, record.key].map(
        (image) => new Map(Object.entries(image ?? {})),
    );
    const { untrusted = [], unchanged = [], fetched = [] } = record;
    return [...new Set([...before.keys(), ...after.keys(), ...untrusted, ...unchanged])].map((name) => {
        const [was, is] = [before.get(name), after.get(name)];
        const differs = (was === null) !== (is === null) || asText(was) !== asText(is);
        return {
            name,
            before: shown(was),
            after: shown(is),
            isKey: key.has(name),
            changed: was !== undefined && is !== undefined && differs,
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
        text: shown(record.sql ?? record.reason ?? record.outcome),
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

/** Reads records up to a budget of bytes, and keeps the last few. `next` is where to go on. */
export async function readRecords(store, parameters, keep, signal) {
    const response = await request("GET", `${storePath(store)}/records${query(parameters)}`, { signal });
    const lines = [];
    let spent = 0;
    let end;
    for await (const line of linesOf(response)) {
        if (!line.startsWith('{"offset"')) {
            end = JSON.parse(line);
            break;
        }
        lines.push(line);
        spent += line.length;
        if (spent > BUDGET_BYTES) {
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
