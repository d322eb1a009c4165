// A chart of amounts over time, each of which holds until the next.

import { h, Widget } from "./dom.js";
import { count, memory } from "./format.js";

/**
 * @typedef {object} Plot
 * @property {number[]} times In ms. The first and the last are the ends of the axis.
 * @property {{label: string, colour: string, values: number[]}[]} series Stacked from the bottom.
 * @property {boolean} isMemory
 */

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const LIBRARY = "/ui/chart.min.js";

/** @param {Plot} plot */
export function chart(plot) {
  const latest = plot.series.map(({ label, colour, values }) => {
    const amount = (plot.isMemory ? memory : count)(values.at(-1) ?? 0);
    const swatch = h("i", { style: `background: var(--${colour})` });
    return h("li", {}, swatch, `${label} `, h("b", {}, amount));
  });
  return [h("heddle-chart", { plot: JSON.stringify(plot) }), h("ul.legend", {}, latest)];
}

class ChartWidget extends Widget {
  static observedAttributes = ["plot"];

  /** @type {Chart | undefined} */
  #chart;

  async connectedCallback() {
    await import(LIBRARY); // Only this page needs it.
    if (!this.isConnected) return;
    const canvas = document.createElement("canvas");
    canvas.ariaHidden = "true"; // The legend has the figures.
    this.replaceChildren(canvas);
    this.#chart = new Chart(canvas, { type: "line", ...this.#settings() });
  }

  disconnectedCallback() {
    this.#chart?.destroy();
  }

  attributeChangedCallback() {
    if (this.#chart) Object.assign(this.#chart, this.#settings()).update();
  }

  #settings() {
    /** @type {Plot} */
    const { times, series, isMemory } = JSON.parse(this.getAttribute("plot") ?? "");
    const style = getComputedStyle(this);
    /** @param {string} name */
    const paint = (name) => style.getPropertyValue(`--${name}`);
    // Drawn in GB or TB, so that ticks fall on round amounts.
    const peak = Math.max(...series.flatMap((each) => each.values));
    const unit = isMemory ? 1024 ** (peak < 2 ** 20 ? 1 : 2) : 1;
    /** @param {number} value */
    const amount = (value) => (isMemory ? memory(value * unit) : count(value));
    const datasets = series.map(({ label, colour, values }, index) => ({
      label,
      data: values.map((value, at) => ({ x: times[at], y: value / unit })),
      backgroundColor: paint(colour),
      borderWidth: 0,
      fill: index === 0 ? "origin" : "-1",
      pointRadius: 0,
      stepped: true,
    }));
    const color = paint("quiet");
    const grid = { color: paint("line"), borderColor: paint("line"), drawTicks: false };
    const x = {
      type: "linear",
      min: times[0],
      max: times.at(-1),
      grid: { ...grid, display: false },
      ticks: { color, callback: TIME.format, maxTicksLimit: 5, maxRotation: 0, align: "inner" },
    };
    const y = {
      stacked: true,
      min: 0,
      suggestedMax: 1,
      grid,
      ticks: { color, callback: amount, maxTicksLimit: 5, precision: 0, padding: 8 },
    };
    /** @typedef {{parsed: {x: number, y: number}, dataset: {label: string}}} Hover */
    const callbacks = {
      title: (/** @type {Hover[]} */ items) => TIME.format(items[0].parsed.x),
      label: (/** @type {Hover} */ item) => `${item.dataset.label}: ${amount(item.parsed.y)}`,
    };
    const options = {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      plugins: { legend: { display: false }, tooltip: { callbacks } },
      scales: { x, y },
    };
    return { data: { datasets }, options };
  }
}

customElements.define("heddle-chart", ChartWidget);
