import { call } from "./api.js";
import { applicationTable } from "./applications.js";
import { chart } from "./chart.js";
import { h } from "./dom.js";
import { count, elapsed, memory, plural } from "./format.js";
import { card, choices, holdNotices, parameter } from "./parts.js";

const SHORTEST_MS = 60_000;
const LONGEST_MS = 30 * 60_000;
const ROWS = 6;

/**
 * @param {string} href
 * @param {string} label
 * @param {string} figure
 * @param {string} detail
 */
function tile(href, label, figure, detail) {
  const [above, below] = [h("span.quiet", {}, label), h("span.quiet", {}, detail)];
  return h("a.card.tile", { href }, above, h("b", {}, figure), below);
}

/** @param {ClusterStatus} status */
function tiles({ room, nodes, containers, queues: [root], trend }) {
  const used = room.masters.memory_mb + room.tasks.memory_mb;
  const others = Object.entries(nodes).filter(([state]) => state !== "running");
  const absent = others.map(([state, amount]) => `${count(amount)} ${state}`).sort();
  const unserved = count(trend.at(-1)?.waiting_for_tasks ?? 0);
  const capacity = memory(room.capacity.memory_mb);
  return h(
    "div.tiles",
    { "data-key": "tiles" },
    tile("/cluster/scheduler", "Memory in use", memory(used), `of ${capacity}`),
    tile(
      "/cluster/apps?state=RUNNING",
      "Running",
      count(root.running),
      plural(containers, "container"),
    ),
    tile(
      "/cluster/apps?state=ACCEPTED&sort=state",
      "Yet to start",
      count(root.accepted),
      `and ${unserved} short of tasks`,
    ),
    tile(
      "/cluster/nodes",
      "Nodes in service",
      count(nodes.running ?? 0),
      absent.join(", ") || "none out",
    ),
  );
}

/** @param {ClusterStatus} status */
function charts({ trend, time }) {
  const now = Date.parse(time);
  const known = now - Date.parse(trend[0]?.time ?? time);
  const start = now - Math.min(LONGEST_MS, Math.max(SHORTEST_MS, known));
  // The last point before the start says how things stood then.
  const first = Math.max(
    0,
    trend.findLastIndex((point) => Date.parse(point.time) <= start),
  );
  const points = trend.slice(first).concat(trend.slice(-1).map((last) => ({ ...last, time })));
  const times = [start, ...points.map((point) => Math.max(start, Date.parse(point.time)))];
  /**
   * @param {string} label
   * @param {string} colour
   * @param {(point: TrendPoint) => number} read
   */
  const line = (label, colour, read) => ({ label, colour, values: [0, ...points.map(read)] });
  const type = parameter("resource") === "vcores" ? "vcores" : "memory_mb";
  const room = [
    line("ApplicationMasters", "masters", (point) => point.room.masters[type]),
    line("Tasks", "tasks", (point) => point.room.tasks[type]),
    line("Reserved", "reserved", (point) => point.room.reserved[type]),
    line("Idle", "idle", (point) => point.room.idle[type]),
  ];
  const waiting = [
    line("For an ApplicationMaster", "masters", (point) => point.waiting_to_start),
    line("For tasks", "tasks", (point) => point.waiting_for_tasks),
  ];
  const types = choices("resource", { "": "Memory", vcores: "Vcores" });
  return h(
    "div.pair",
    { "data-key": "charts" },
    card("Room", types, chart({ times, series: room, isMemory: type === "memory_mb" })),
    card("Applications that wait", false, chart({ times, series: waiting, isMemory: false })),
  );
}

export async function overview() {
  const [status, waiting, latest] = await Promise.all([
    call("Cluster/GetStatus", { with_trend: true }),
    call("Applications/List", { states: ["ACCEPTED"], order: "BY_STATE", limit: ROWS }),
    call("Applications/List", { descending: true, limit: ROWS }),
  ]);
  const facts = [
    status.version + (status.manager_id && ` on ${status.manager_id}`),
    status.scheduler,
    `${status.admission_policy} admission`,
    `up ${elapsed(status.start_time, status.time)}`,
  ];
  /**
   * @param {string} href
   * @param {number} total
   */
  const more = (href, total) => total > 0 && h("a", { href }, `All ${count(total)}`);
  return [
    h("div.row", {}, h("h1", {}, "Overview"), h("span.quiet", {}, facts.join(" · "))),
    h(
      "div",
      {},
      status.problems.map((text) => h("p.notice.bad", {}, text)),
      holdNotices(status),
    ),
    tiles(status),
    charts(status),
    waiting.total > 0 &&
      card(
        "First in line",
        more("/cluster/apps?state=ACCEPTED&sort=state", waiting.total),
        applicationTable(waiting.applications, ""),
      ),
    card(
      "Latest applications",
      more("/cluster/apps", latest.total),
      applicationTable(latest.applications, "None yet. Try: heddle run -- hostname"),
    ),
  ];
}
