import { call } from "./api.js";
import { h } from "./dom.js";
import { capitalize, count, duration, memory, plural } from "./format.js";
import {
  badge,
  choices,
  firstRow,
  meter,
  PAGE_ROWS,
  pager,
  parameter,
  searchBox,
  sorting,
  table,
} from "./parts.js";

const NATURAL = new Intl.Collator("en", { numeric: true });

/** @type {Record<string, (a: ClusterNode, b: ClusterNode) => number>} */
const ORDERS = {
  id: (a, b) => NATURAL.compare(a.id, b.id),
  state: (a, b) => NATURAL.compare(a.state, b.state),
  memory: (a, b) => a.used.memory_mb - b.used.memory_mb,
  vcores: (a, b) => a.used.vcores - b.used.vcores,
  containers: (a, b) => a.containers - b.containers,
};

/** @param {ClusterNode} node */
function note({ state, reason, containers, shuffles, deadline }) {
  if (state !== "DRAINING") return reason;
  const left = deadline ? `, for ${duration(Date.parse(deadline) - Date.now())} more at most` : "";
  const work = `${plural(containers, "container")} and the shuffle output of ${plural(shuffles, "application")}`;
  return `${reason}. It waits for ${work}${left}.`;
}

/** @type {import("./parts.js").Column<ClusterNode>[]} */
const COLUMNS = [
  {
    title: "Node",
    sort: "id",
    style: "wide",
    cell: (node) => [
      node.id,
      h("small", {}, node.rack + (node.label && ` · ${node.label}`)),
      node.reason !== "" && h("small", {}, `${capitalize(node.state)}: ${note(node)}`),
    ],
  },
  { title: "State", sort: "state", cell: ({ state }) => badge(state) },
  {
    title: "Memory",
    sort: "-memory",
    cell: ({ used: { memory_mb: part }, capacity: { memory_mb: whole } }) =>
      meter(part, whole, `${memory(part)} of ${memory(whole)}`),
  },
  {
    title: "Vcores",
    sort: "-vcores",
    style: "minor",
    cell: ({ used, capacity }) =>
      meter(used.vcores, capacity.vcores, `${used.vcores} of ${capacity.vcores}`),
  },
  {
    title: "Containers",
    sort: "-containers",
    style: "number minor",
    cell: ({ containers }) => count(containers),
  },
];

export async function nodes() {
  const { nodes: all } = await call("Nodes/ListNodes");
  const [state, words, order] = [
    parameter("state"),
    parameter("search").toLowerCase(),
    sorting("id"),
  ];
  const found = all
    .filter((node) => state === "" || node.state === state)
    .filter((node) => `${node.id} ${node.rack} ${node.label}`.toLowerCase().includes(words))
    .sort(Object.hasOwn(ORDERS, order.key) ? ORDERS[order.key] : ORDERS.id);
  if (order.descending) found.reverse();
  /** @type {Record<string, string>} */
  const states = { "": `All ${count(all.length)}` };
  for (const name of new Set(all.map((node) => node.state).sort())) {
    states[name] = `${capitalize(name)} ${count(all.filter((node) => node.state === name).length)}`;
  }
  const ifEmpty = all.length > 0 ? "No node matches." : "No node has joined. Start a NodeManager.";
  const rows = found.slice(firstRow(), firstRow() + PAGE_ROWS);
  return [
    h("div.row", {}, h("h1", {}, "Nodes"), searchBox("Search host, rack or label")),
    h(
      "section.card",
      {},
      choices("state", states),
      table(COLUMNS, rows, ifEmpty, order),
      pager(found.length),
    ),
  ];
}
