import { useEffect, useState } from "./ui.js";

const CHANGED = "cistern-changed";

/**
 * Loads something, again after every action, and with a pause also again and again. A failure keeps the last data.
 * The key says what is loaded; with another key it starts afresh.
 */
export function useLoad(key, load, pauseMillis) {
    const [state, setState] = useState({});
    useEffect(() => {
        const stop = new AbortController();
        let timer;
        let round = 0;
        const tick = async () => {
            const own = ++round;
            clearTimeout(timer);
            const outcome = await load(stop.signal).then(
                (data) => ({ data, error: null }),
                (failure) => ({ error: failure.message }),
            );
            if (own === round && !stop.signal.aborted) {
                setState((former) => ({ ...(former.key === key && former), ...outcome, key }));
                timer = pauseMillis && setTimeout(tick, pauseMillis);
            }
        };
        tick();
        addEventListener(CHANGED, tick, { signal: stop.signal });
        return () => {
            stop.abort();
            clearTimeout(timer);
        };
    }, [key]);
    return state.key === key ? state : {};
}

/** Runs work that changes something. `run` tells whether it succeeded. */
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

/** The view that the address names: the parts of its path, and its parameters. */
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
