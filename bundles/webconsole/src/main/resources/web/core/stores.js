import { call } from "./api.js";
import { useLoad } from "./hooks.js";

const POLL_MILLIS = 1000;
const KEPT_SAMPLES = 300;

/** The last minutes, as far as this page has seen them: each sample has its time and the stores by name. */
export const samples = [];

async function sample(signal) {
    const stores = await call("GET", "/stores", { signal });
    const seconds = Date.now() / 1000;
    const last = samples.at(-1);
    const fresh = !last || seconds - last.seconds > POLL_MILLIS / 2000;
    for (const store of stores) {
        const former = last?.stores.get(store.name);
        const comparable = store.logId !== null && former?.logId === store.logId;
        store.rate = !comparable
            ? null
            : fresh
              ? (store.nextOffset - former.nextOffset) / (seconds - last.seconds)
              : former.rate;
    }
    if (fresh) {
        samples.push({ seconds, stores: new Map(stores.map((store) => [store.name, store])) });
        samples.splice(0, samples.length - KEPT_SAMPLES);
    }
    return stores;
}

/** Every store's status, with its rate in records a second. */
export const useStores = () => useLoad("stores", sample, POLL_MILLIS);

export const needsAttention = (store) => ["FAILED", "WAITING", "RETRYING"].includes(store.state);
