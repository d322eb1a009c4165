import { call } from "./api.js";
import { h } from "./dom.js";
import { count, memory } from "./format.js";
import {
  badge,
  firstRow,
  holdNotices,
  pager,
  parameter,
  percent,
  searchBox,
  table,
} from "./parts.js";

const ROWS = 200;

/**
 * Its use against its guarantee and its maximum, on the scale of the whole cluster.
 *
 * @param {Queue} queue
 * @param {number} whole
 */
function gauge({ used, guarantee, maximum }, whole) {
  /** @param {number} mb */
  const upTo = (mb) => ({ style: `width: ${percent(mb, whole)}` });
  return h(
    "span.gauge",
    {},
    h("i.allowed", upTo(maximum.memory_mb)),
    h("i.borrowed", upTo(used.memory_mb)),
    h("i.fill", upTo(Math.min(used.memory_mb, guarantee.memory_mb))),
    guarantee.memory_mb > 0 && h("i.mark", upTo(guarantee.memory_mb)),
  );
}

/** @param {Queue} queue */
function branch({ path, state }) {
  const names = parameter("search") ? [path] : path.split(".");
  const link = h("a", { href: `/cluster/apps?search=${encodeURIComponent(path)}` }, names.at(-1));
  const indent = { style: `padding-left: ${names.length - 1}em` };
  return h("span.branch", indent, link, state !== "RUNNING" && badge(state));
}

export async function queues() {
  const status = await call("Cluster/GetStatus");
  const whole = status.queues[0].maximum.memory_mb;
  const words = parameter("search").toLowerCase();
  const found = status.queues.filter((queue) => queue.path.toLowerCase().includes(words));
  /** @type {import("./parts.js").Column<Queue>[]} */
  const columns = [
    { title: "Queue", cell: branch },
    { title: "Memory", cell: (queue) => gauge(queue, whole), style: "wide" },
    { title: "Used", cell: (queue) => memory(queue.used.memory_mb), style: "number" },
    {
      title: "Guarantee",
      cell: (queue) => memory(queue.guarantee.memory_mb),
      style: "number minor",
    },
    { title: "Share", cell: (queue) => memory(queue.share.memory_mb), style: "number minor" },
    { title: "Maximum", cell: (queue) => memory(queue.maximum.memory_mb), style: "number minor" },
    { title: "Pending", cell: (queue) => memory(queue.pending.memory_mb), style: "number minor" },
    { title: "Running", cell: (queue) => count(queue.running), style: "number minor" },
    { title: "Waiting", cell: (queue) => count(queue.accepted), style: "number" },
  ];
  const keys = {
    fill: "Used within the guarantee",
    borrowed: "Used beyond it",
    mark: "Guarantee",
    allowed: "Maximum",
  };
  const legend = Object.entries(keys).map(([style, label]) => h("li", {}, h(`i.${style}`), label));
  return [
    h("div.row", {}, h("h1", {}, "Queues"), searchBox("Search queues")),
    h("div", {}, holdNotices(status)),
    h(
      "section.card",
      {},
      table(columns, found.slice(firstRow(ROWS), firstRow(ROWS) + ROWS), "No queue matches."),
      h("ul.legend", {}, legend),
      pager(found.length, ROWS),
    ),
    h(
      "p.quiet",
      {},
      `${status.scheduler}. Amounts are of the nodes with no label. A share is what a queue gets when all are busy.`,
    ),
  ];
}
