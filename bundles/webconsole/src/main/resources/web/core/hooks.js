import { UnavailableError } from "./api.js";
import { useEffect, useState } from "./ui.js";

const CHANGED = "cistern-changed";
const ANNOUNCED = "cistern-announced";
const RETRY_MILLIS = 2000;

/** Makes every `useLoad` load again. */
export const reload = () => dispatchEvent(new Event(CHANGED));

/**
 * Calls `load` now, after every action, and every `pollMillis` if that is given. A failure keeps the last data, and the load is
 * repeated while Cistern is unavailable. `key` identifies what is loaded: when it changes, the old data is dropped.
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
                (failure) => ({ error: failure.message, unavailable: failure instanceof UnavailableError }),
            );
            if (requestNumber === latestRequest && !abort.signal.aborted) {
                setState((previous) => ({ ...(previous.key === key && previous), ...outcome, key }));
                const delay = pollMillis ?? (outcome.unavailable && RETRY_MILLIS);
                timer = delay && setTimeout(tick, delay);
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
        reload();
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

/** Shows texts above every view until the user dismisses them, for a result that outlives its dialog. */
export const announce = (...texts) => dispatchEvent(new CustomEvent(ANNOUNCED, { detail: texts }));

export function useAnnouncements() {
    const [texts, setTexts] = useState([]);
    useEffect(() => {
        const show = ({ detail }) => setTexts(detail);
        addEventListener(ANNOUNCED, show);
        return () => removeEventListener(ANNOUNCED, show);
    }, []);
    return texts;
}
