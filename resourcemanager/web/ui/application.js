import { call } from "./api.js";
import { outcome, placeInLine } from "./applications.js";
import { h } from "./dom.js";
import { clock, count, elapsed, plural, size } from "./format.js";
import { logs } from "./logs.js";
import { badge, card, here, meter, parameter, table } from "./parts.js";
import { timeline } from "./timeline.js";

const MAX_NODES_ASKED = 20;

/**
 * Ids within `text` become links.
 *
 * @param {string} text
 */
function linked(text) {
  return text
    .split(/(application_\d+_\d+)/)
    .map((part, index) => (index % 2 ? h("a", { href: `/cluster/app/${part}` }, part) : part));
}

/** @param {Application} application */
function heading(application) {
  const { id, name, state, finish_time, original_tracking_url: url } = application;
  const hasPages = url !== "" && url !== "N/A" && (state === "RUNNING" || state === "FINISHED");
  // The link is always the proxy's, whatever the application has registered.
  const pages =
    hasPages &&
    h("a.button", { href: `/proxy/${id}/` }, finish_time ? "Its history" : "Its own UI");
  const kill = !finish_time && h("button.bad", { "data-kill": id, "data-key": "kill" }, "Kill");
  const title = h("h1.clamp", { title: name }, name.slice(0, 300).trim() || id);
  return h(
    "div.row",
    {},
    h("div.title", {}, title, outcome(application)),
    h("div.row", {}, pages, kill),
  );
}

/** @param {Application} application */
function explanation(application) {
  const { reason, diagnostics, state, final_status, attempt } = application;
  if (attempt < 0) return h("p.notice.plain", {}, "You may not see more of this application.");
  if (diagnostics.trim() === "") return false;
  const hasFailed = state === "FAILED" || final_status === "FINAL_FAILED";
  const place = placeInLine(application);
  const tone = hasFailed ? "bad" : "plain";
  return h(
    `p.notice.${reason ? "wary" : tone}`,
    {},
    place && h("b", {}, `Number ${place}. `),
    linked(diagnostics.trim()),
  );
}

/** @param {Application} application */
function facts(application) {
  const { submit_time, finish_time, progress, containers, used, tags } = application;
  const rows = {
    Id: application.id,
    Type: application.type,
    User: application.user,
    Queue: application.queue,
    Priority: application.priority,
    Submitted: clock(submit_time),
    [finish_time ? "Took" : "Age"]: elapsed(submit_time, finish_time),
    Holds: containers > 0 && `${plural(containers, "container")}: ${size(used)}`,
    Progress: !finish_time && meter(progress, 1, `${Math.round(100 * progress)}%`),
    Tags: tags.length > 0 && tags.map((tag) => h("span.badge.plain", {}, tag)),
  };
  const shown = Object.entries(rows).filter(([, value]) => value !== false);
  const items = shown.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
  return h("dl.card.facts", { "data-key": "facts" }, items);
}

/** @type {import("./parts.js").Column<Attempt>[]} */
const ATTEMPT_COLUMNS = [
  { title: "Attempt", cell: ({ id }) => Number(id.split("_").at(-1)) },
  { title: "State", cell: ({ state }) => badge(state) },
  { title: "Started", style: "tight minor", cell: ({ start_time }) => clock(start_time) },
  { title: "Lasted", style: "tight", cell: (each) => elapsed(each.start_time, each.finish_time) },
  {
    title: "AM's logs",
    style: "tight",
    cell: ({ master_container: container, master_node: node }) =>
      container !== "" && h("a", { href: `${here({ container, node, file: "" })}#logs` }, node),
  },
  {
    title: "Diagnostics",
    style: "wide minor",
    cell: (each) => h("small.reason", {}, each.diagnostics),
  },
];

/**
 * The ResourceManager forgets ended containers when it restarts, but their nodes still have logs.
 *
 * @param {Application} application
 * @returns {Promise<Place[]>}
 */
async function placesOfLogs({ id, nodes }) {
  const lists = await Promise.allSettled(
    nodes.slice(0, MAX_NODES_ASKED).map(async (node) => {
      const list = await call("Applications/ListLogs", { application_id: id, node });
      return list.container_ids.map((container_id) => ({ container_id, node }));
    }),
  );
  return lists.flatMap((list) => (list.status === "fulfilled" ? list.value : []));
}

/** @param {Application} application */
async function details(application) {
  const history = await call("Applications/GetHistory", { application_id: application.id });
  const { attempts, containers, left_out } = history;
  const places = containers.length > 0 ? containers : await placesOfLogs(application);
  const master = attempts.findLast((attempt) => attempt.master_container)?.master_container;
  const failed = containers.find((each) => each.exit_status > 0)?.container_id;
  const wanted = parameter("container") || master || failed;
  const asked = { container_id: parameter("container"), node: parameter("node") };
  const shown = asked.node
    ? asked
    : (places.find((each) => each.container_id === wanted) ?? places.at(0));
  const omitted = left_out > 0 && h("span.quiet", {}, `${count(left_out)} more are not shown`);
  return [
    card("Attempts", false, table(ATTEMPT_COLUMNS, attempts, "")),
    card("Containers", omitted, timeline(places, attempts, shown?.container_id)),
    shown && card("Logs", h("span.quiet.clamp", { id: "logs" }, shown.container_id), logs(shown)),
  ];
}

/** @param {string} id */
export async function application(id) {
  const found = await call("Applications/Get", { application_id: id });
  const rest = found.attempt >= 0 && (await details(found));
  return [heading(found), h("div", {}, explanation(found)), facts(found), rest];
}
