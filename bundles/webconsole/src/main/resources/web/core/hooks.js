import { useEffect, useState } from "./ui.js";

const CHANGED = "cistern-changed";

/**
 * Calls `load` now, after every action, and every `pollMillis` if that is given. A failure keeps the last data. `key`
 * identifies what is loaded: when it changes, the old data is dropped.
 */
export function useLoad(key, load, pollMillis) {
    const [state, setState] = useState({});
    useEffect(() => {
        const abort = new AbortController();
        let timer;
        let latestRequest = 0;
        const tick = async () => {
            const requestNumber = ++latestRequest;
            clearTimeout(timer);
            const outcome = await load(abort.signal).then(
                (data) => ({ data, error: null }),
                (failure) => ({ error: failure.message }),
            );
            if (requestNumber === latestRequest && !abort.signal.aborted) {
                setState((previous) => ({ ...(previous.key === key && previous), ...outcome, key }));
                timer = pollMillis && setTimeout(tick, pollMillis);
            }
        };
        tick();
        addEventListener(CHANGED, tick, { signal: abort.signal });
        return () => {
            abort.abort();
            clearTimeout(timer);
        };
    }, [key]);
    return state.key === key ? state : {};
}

/** Tracks a request that changes something, and then makes every `useLoad` reload. `run` returns true on success. */
export function useAction() {
    const [state, setState] = useState({ busy: false, error: null });
    const run = async (work) => {
        setState({ busy: true, error: null });
        const error = await work().then(
            () => null,
            (failure) => failure.message,
        );
        setState({ busy: false, error });
        dispatchEvent(new Event(CHANGED));
        return error === null;
    };
    return { ...state, run };
}

/** Parses the URL's fragment into the parts of its path and its parameters. */
export function useRoute() {
    const [hash, setHash] = useState(location.hash);
    useEffect(() => {
        const follow = () => setHash(location.hash);
        addEventListener("hashchange", follow);
        return () => removeEventListener("hashchange", follow);
    }, []);
    const [path, search] = hash.slice(1).split("?");
    return { parts: path.split("/").filter(Boolean), parameters: Object.fromEntries(new URLSearchParams(search)) };
}
