import { call } from "./api.js";
import { h } from "./dom.js";
import { clock, count, elapsed, memory, plural } from "./format.js";
import {
  badge,
  choices,
  firstRow,
  PAGE_ROWS,
  pager,
  parameter,
  searchBox,
  sorting,
  table,
} from "./parts.js";

const STATES = {
  "": "All",
  ACCEPTED: "Waiting",
  RUNNING: "Running",
  FINISHED: "Finished",
  FAILED: "Failed",
  KILLED: "Killed",
};

/**
 * Its state, or its AM's verdict.
 *
 * @param {Application} application
 */
export function outcome({ state, final_status, reason }) {
  if (state === "ACCEPTED") return badge(reason ? "WAITING" : "STARTING");
  const hasVerdict = state === "FINISHED" && final_status !== "FINAL_UNDEFINED";
  return badge(hasVerdict ? final_status.replace("FINAL_", "") : state);
}

/** @param {Application} application */
export function placeInLine({ reason }) {
  return reason?.place ? `${count(reason.place)} of ${count(reason.line_length)} in line` : "";
}

/** @type {import("./parts.js").Column<Application>[]} */
const COLUMNS = [
  {
    title: "Application",
    sort: "name",
    style: "wide",
    cell: ({ id, name, type, reason, diagnostics }) => [
      h("a.clamp", { href: `/cluster/app/${id}` }, name.slice(0, 300).trim() || id),
      h("small.clamp", {}, `${id} · ${type}`),
      reason && h("small.reason", {}, diagnostics),
    ],
  },
  {
    title: "State",
    sort: "state",
    style: "tight",
    cell: (application) => {
      const { state, progress } = application;
      const done = state === "RUNNING" ? `${Math.round(100 * progress)}% done` : "";
      return [outcome(application), h("small", {}, placeInLine(application) || done)];
    },
  },
  { title: "User", sort: "user", style: "minor", cell: ({ user }) => user },
  { title: "Queue", sort: "queue", style: "minor", cell: ({ queue }) => queue },
  {
    title: "Memory",
    sort: "-memory",
    style: "number minor",
    cell: ({ used, containers }) =>
      containers > 0 && [memory(used.memory_mb), h("small", {}, plural(containers, "container"))],
  },
  {
    title: "Submitted",
    sort: "-id",
    style: "number minor",
    cell: ({ submit_time, finish_time }) => {
      const age = elapsed(submit_time, finish_time);
      return [clock(submit_time), h("small", {}, finish_time ? `took ${age}` : `${age} ago`)];
    },
  },
];

/**
 * @param {Application[]} items
 * @param {string} ifEmpty
 * @param {ReturnType<typeof sorting>} [order]
 */
export function applicationTable(items, ifEmpty, order) {
  return table(COLUMNS, items, ifEmpty, order);
}

export async function applications() {
  const [state, search, order] = [parameter("state"), parameter("search"), sorting("-id")];
  const { applications: items, total } = await call("Applications/List", {
    states: state && Object.hasOwn(STATES, state) ? [state] : [],
    search,
    order: `BY_${order.key.toUpperCase()}`,
    descending: order.descending,
    offset: firstRow(),
    limit: PAGE_ROWS,
  });
  const isFiltered = state || search || total > 0;
  const ifEmpty = isFiltered ? "No application matches." : "None yet. Try: heddle run -- hostname";
  return [
    h("div.row", {}, h("h1", {}, "Applications"), searchBox("Search name, id, user, queue or tag")),
    h(
      "section.card",
      {},
      choices("state", STATES),
      applicationTable(items, ifEmpty, order),
      pager(total),
    ),
  ];
}
