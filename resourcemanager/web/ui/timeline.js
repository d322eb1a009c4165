// An application's containers, each as a bar over the time for which it was held.

import { h } from "./dom.js";
import { clock, elapsed, size } from "./format.js";
import { here, percent } from "./parts.js";

/**
 * By YARN's exit status. These are the cluster's doing, and not the container's.
 *
 * @type {Record<number, string>}
 */
const STOPS = {
  "-100": "released",
  "-102": "preempted",
  "-105": "stopped by its AM",
  "-106": "stopped",
  "-107": "stopped",
};

/**
 * @param {Stint} stint
 * @returns {[string, string]} A style, and words.
 */
function ending({ finish_time, exit_status }) {
  if (!finish_time) return ["running", "running"];
  if (exit_status === 0) return ["succeeded", "succeeded"];
  return STOPS[exit_status] ? ["stopped", STOPS[exit_status]] : ["failed", `exit ${exit_status}`];
}

/**
 * @param {(Stint | Place)[]} containers
 * @param {Attempt[]} attempts
 * @param {string | undefined} chosen The one whose logs are shown.
 */
export function timeline(containers, attempts, chosen) {
  if (containers.length === 0) return h("p.empty", {}, "It has no container to show.");
  const stints = containers.filter((each) => "size" in each);
  /** @param {Stint} stint */
  const endOf = (stint) => (stint.finish_time ? Date.parse(stint.finish_time) : Date.now());
  const start = Math.min(...stints.map((stint) => Date.parse(stint.start_time)));
  const end = Math.max(...stints.map(endOf));
  const masters = new Set(attempts.map((attempt) => attempt.master_container));

  /** @param {Stint} stint */
  const bar = (stint) => {
    const [style, words] = ending(stint);
    const from = Date.parse(stint.start_time);
    const [left, width] = [from - start, endOf(stint) - from].map((ms) => percent(ms, end - start));
    return [
      h(
        "span.lane",
        { title: size(stint.size) },
        h(`i.${style}`, { style: `left: ${left}; width: ${width}` }),
      ),
      h("span.quiet", {}, `${elapsed(stint.start_time, stint.finish_time)}, ${words}`),
    ];
  };
  const rows = containers.map((each) => {
    const { container_id: container, node } = each;
    const [attempt, number] = container.split("_").slice(-2).map(Number);
    const name = `${attempts.length > 1 ? `${attempt}.` : ""}${number}`;
    return h(
      "a",
      {
        href: `${here({ container, node, file: "" })}#logs`,
        title: container,
        "aria-current": container === chosen,
      },
      h("b", {}, masters.has(container) ? `${name} AM` : name),
      h("span.quiet.minor.clamp", {}, node),
      "size" in each && bar(each),
    );
  });
  const ends = stints.length > 0 ? [start, end].map((ms) => clock(new Date(ms).toISOString())) : [];
  return [
    h("div.timeline", {}, rows),
    h(
      "div.axis.quiet",
      {},
      ends.map((text) => h("span", {}, text)),
    ),
  ];
}
