import { getStatus } from "./api.js";
import { useLoad } from "./hooks.js";

const POLL_MILLIS = 1000;
const MAX_SAMPLES = 300;

/** The charts' history since the page was opened. Each sample has its time and the stores' statuses by name. */
export const samples = [];

async function sample(signal) {
    const stores = await getStatus("/stores", signal);
    const seconds = Date.now() / 1000;
    const last = samples.at(-1);
    const isNewSample = !last || seconds - last.seconds > POLL_MILLIS / 2000;
    for (const store of stores) {
        const previous = last?.stores.get(store.name);
        const comparable = store.logId !== null && previous?.logId === store.logId;
        store.rate = !comparable
            ? null
            : isNewSample
              ? (store.nextOffset - previous.nextOffset) / (seconds - last.seconds)
              : previous.rate;
    }
    if (isNewSample) {
        samples.push({ seconds, stores: new Map(stores.map((store) => [store.name, store])) });
        samples.splice(0, samples.length - MAX_SAMPLES);
    }
    return stores;
}

/** Polls every store's status, and adds `rate` in records per second. */
export const useStores = () => useLoad("stores", sample, POLL_MILLIS);

export const needsAttention = (store) => ["FAILED", "WAITING", "RETRYING"].includes(store.state);
