import { compact, duration } from "../core/format.js";
import { samples } from "../core/stores.js";
import { h, tags, useEffect, useRef } from "../core/ui.js";
import { card } from "./basics.js";

const { div, i, span } = tags;

const HEIGHT = 170;
const SERIES = 8;
const SHORTEST_SPAN_SECONDS = 60;

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

function options(names, format, minTop, width) {
    const axis = {
        stroke: () => colour("muted"),
        grid: { stroke: () => colour("line"), width: 1 },
        ticks: { show: false },
        font: "11px system-ui",
    };
    const line = (name, index) => ({
        label: name,
        width: 2,
        points: { show: false },
        stroke: () => colour(`series-${index}`),
        fill: () => `${colour(`series-${index}`)}14`,
    });
    return {
        width,
        height: HEIGHT,
        legend: { show: false },
        cursor: { show: false },
        scales: {
            x: { range: (_, first, last) => [Math.min(first, last - SHORTEST_SPAN_SECONDS), last] },
            y: { range: (_, __, max) => [0, Math.max(minTop, 1.15 * max)] },
        },
        axes: [
            {
                ...axis,
                size: 26,
                space: 90,
                grid: { show: false },
                values: (_, ticks) => ticks.map((tick) => new Date(tick * 1000).toLocaleTimeString("sv")),
            },
            { ...axis, size: 56, values: (_, ticks) => ticks.map(format) },
        ],
        series: [{}, ...names.map(line)],
    };
}

function Chart({ title, names, metric, format, minTop }) {
    const container = useRef();
    const plot = useRef();
    useEffect(() => {
        plot.current = new globalThis.uPlot(
            options(names, format, minTop, container.current.clientWidth),
            [[]],
            container.current,
        );
        const observer = new ResizeObserver(([{ contentRect }]) =>
            plot.current.setSize({ width: contentRect.width, height: HEIGHT }),
        );
        observer.observe(container.current);
        return () => {
            observer.disconnect();
            plot.current.destroy();
        };
    }, [names.join()]);
    useEffect(() => {
        const values = (name) => samples.map((sample) => sample.stores.get(name)?.[metric] ?? null);
        plot.current.setData([samples.map((sample) => sample.seconds), ...names.map(values)]);
    });
    const legend = names.map((name, index) => span(i({ class: `swatch series-${index}` }), name));
    return card(
        title,
        div({ class: "chart", ref: container, role: "img", "aria-label": `${title} over the last minutes` }),
        names.length > 1 && div({ class: "legend" }, legend),
    );
}

/** Charts of rate and lag. If there are more stores than colours, those with the most records are shown. */
export function charts(stores) {
    const names = stores
        .toSorted((one, other) => other.nextOffset - one.nextOffset)
        .slice(0, SERIES)
        .map((store) => store.name)
        .sort();
    return div(
        { class: "pair" },
        h(Chart, { title: "Records per second", names, metric: "rate", format: compact, minTop: 10 }),
        h(Chart, { title: "Lag behind the source", names, metric: "lagMillis", format: duration, minTop: 1000 }),
    );
}
