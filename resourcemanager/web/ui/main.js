// Finds the page for the URL, and keeps it fresh.

import { call, messageOf } from "./api.js";
import { application } from "./application.js";
import { applications } from "./applications.js";
import { h, patch } from "./dom.js";
import { nodes } from "./nodes.js";
import { overview } from "./overview.js";
import { here, parameter } from "./parts.js";
import { queues } from "./queues.js";

const INTERVAL_MS = 2000;

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const fault = /** @type {HTMLElement} */ (document.getElementById("fault"));
const dialog = /** @type {HTMLDialogElement} */ (document.querySelector("dialog"));

/**
 * YARN's other paths, each with ours.
 *
 * @type {[RegExp, (...parts: string[]) => string][]}
 */
const ALIASES = [
  [/^\/(ui2.*|cluster\/(cluster)?)?$/, () => "/cluster"],
  [
    /^\/cluster\/(apps|nodes)\/(\w*)$/,
    (page, state) => `/cluster/${page}?state=${state.toUpperCase()}`,
  ],
  [/^\/cluster\/appattempt\/appattempt_(\d+_\d+)_\d+/, (id) => `/cluster/app/application_${id}`],
  [
    /^\/cluster\/container\/(container_(?:e\d+_)?(\d+_\d+)_\w+)/,
    (container, id) => `/cluster/app/application_${id}?container=${container}`,
  ],
];

/** @returns {[string, () => Promise<Child>]} Its section's path, and its maker. */
function route() {
  const [, , page, id] = location.pathname.split("/");
  if (page === undefined) return ["/cluster", overview];
  if (page === "scheduler") return ["/cluster/scheduler", queues];
  if (page === "apps") return ["/cluster/apps", applications];
  if (page === "app" && id) return ["/cluster/apps", () => application(id)];
  if (page === "nodes") return ["/cluster/nodes", nodes];
  return ["", async () => h("h1", {}, "There is no such page")];
}

let latestRefresh = 0;
let shownPath = "";
let timer = 0;

/** @param {boolean} hasMoved The reader has followed a link. */
async function refresh(hasMoved) {
  clearTimeout(timer);
  const own = ++latestRefresh;
  const [section, make] = route();
  const began = performance.now();
  const page = await make().then((children) => h("main", {}, children), messageOf);
  if (own !== latestRefresh) return;
  fault.hidden = typeof page !== "string";
  if (typeof page === "string") fault.textContent = page;
  const isNew = shownPath !== location.pathname;
  if (isNew) main.replaceChildren();
  if (typeof page !== "string") patch(main, page);
  shownPath = location.pathname;
  document.title = `${main.querySelector("h1")?.textContent ?? "Error"} · Heddle`;
  for (const link of document.querySelectorAll("header a")) {
    link.ariaCurrent = link.getAttribute("href") === section ? "page" : null;
  }
  if (hasMoved && isNew) main.focus({ preventScroll: true });
  if (hasMoved && isNew) scrollTo(0, 0);
  if (hasMoved && location.hash) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  // A cluster that is slow to answer is asked less often.
  const pause = Math.max(INTERVAL_MS, 5 * (performance.now() - began));
  timer = setTimeout(() => document.hidden || refresh(false), Math.min(pause, 10 * INTERVAL_MS));
}

/** @param {string} id */
function askToKill(id) {
  const name = main.querySelector("h1")?.textContent;
  /** @type {HTMLElement} */ (dialog.querySelector("output")).textContent = `${name} (${id})`;
  dialog.returnValue = "";
  dialog.onclose = async () => {
    if (dialog.returnValue !== "kill") return;
    const request = { application_id: id, reason: "from the web UI" };
    await call("Applications/Kill", request).catch((error) => alert(messageOf(error)));
    refresh(false);
  };
  dialog.showModal();
}

document.addEventListener("click", (event) => {
  const target = event.target instanceof Element ? event.target.closest("a, button") : null;
  if (target instanceof HTMLElement && target.dataset.kill) return askToKill(target.dataset.kill);
  const isPlain = !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!(isPlain && target instanceof HTMLAnchorElement && target.pathname.startsWith("/cluster")))
    return;
  event.preventDefault();
  const url = new URL(target.href);
  if (parameter("user.name")) url.searchParams.set("user.name", parameter("user.name"));
  history.pushState(null, "", url);
  refresh(true);
});

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  history.replaceState(null, "", here({ search: target.value }));
  clearTimeout(timer);
  timer = setTimeout(() => refresh(false), 100);
});

document.addEventListener("keydown", (event) => {
  const box = main.querySelector("input");
  if (event.key !== "/" || box === null || event.target === box) return;
  event.preventDefault();
  box.select();
});

addEventListener("popstate", () => {
  shownPath = ""; // What has been typed is of another entry.
  refresh(false);
});
document.addEventListener("visibilitychange", () => document.hidden || refresh(false));

for (const [pattern, ours] of ALIASES) {
  const parts = pattern.exec(location.pathname)?.slice(1);
  if (!parts) continue;
  const url = new URL(ours(...parts), location.href);
  for (const [name, value] of new URLSearchParams(location.search))
    url.searchParams.set(name, value);
  history.replaceState(null, "", url);
}
refresh(location.hash !== "");
