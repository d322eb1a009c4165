// What several pages show. Sorting, paging and filters are links: a page's state is all in its URL.

import { h } from "./dom.js";
import { capitalize, count } from "./format.js";

export const PAGE_ROWS = 50;

/** @type {Record<string, string>} */
const TONES = {
  RUNNING: "busy",
  SUCCEEDED: "good",
  STARTING: "busy",
  WAITING: "wary",
  HELD: "wary",
  CORDONED: "wary",
  DRAINING: "wary",
  FAILED: "bad",
  KILLED: "bad",
  LOST: "bad",
  UNHEALTHY: "bad",
};

/** @param {string} name */
export function parameter(name) {
  return new URLSearchParams(location.search).get(name) ?? "";
}

/**
 * This page with other parameters, from its first row.
 *
 * @param {Record<string, string | number>} changes A blank value removes one.
 */
export function here(changes) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries({ page: "", ...changes })) {
    if (value === "") url.searchParams.delete(name);
    else url.searchParams.set(name, String(value));
  }
  return url.pathname + url.search;
}

/** @param {string} state */
export function badge(state) {
  return h(`span.badge.${TONES[state] ?? "plain"}`, {}, capitalize(state));
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  return `${whole > 0 ? Math.min(100, (100 * part) / whole).toFixed(2) : 0}%`;
}

/**
 * @param {number} part
 * @param {number} whole
 * @param {string} label
 */
export function meter(part, whole, label) {
  const fill = h("i.fill", { style: `width: ${percent(part, whole)}` });
  return h("span.meter", {}, h("span.track", {}, fill), label);
}

/**
 * @param {string} title
 * @param {Child} aside
 * @param {Child[]} children
 */
export function card(title, aside, ...children) {
  const head = h("div.row", {}, h("h2", {}, title), aside);
  return h("section.card", { "aria-label": title, "data-key": title }, head, children);
}

/**
 * @param {string} name Of a parameter.
 * @param {Record<string, string>} labels By its value.
 */
export function choices(name, labels) {
  const links = Object.entries(labels).map(([value, label]) =>
    h("a", { href: here({ [name]: value }), "aria-current": parameter(name) === value }, label),
  );
  return h("nav.choices", { "aria-label": capitalize(name) }, links);
}

/** @param {string} hint */
export function searchBox(hint) {
  return h("input", {
    type: "search",
    value: parameter("search"),
    placeholder: `${hint}  /`,
    "aria-label": hint,
    "aria-keyshortcuts": "/",
  });
}

/** @param {string} fallback */
export function sorting(fallback) {
  const text = parameter("sort") || fallback;
  return { key: text.replace(/^-/, ""), descending: text.startsWith("-") };
}

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} title
 * @property {(item: Item) => Child} cell
 * @property {string} [sort] Its value of the parameter. After a dash, it starts from the largest.
 * @property {string} [style] Classes. One that is "minor" is left out of a narrow window.
 */

/**
 * @template Item
 * @param {Column<Item>[]} columns
 * @param {Item[]} items
 * @param {string} ifEmpty
 * @param {ReturnType<typeof sorting>} [order] With none, it cannot be sorted.
 */
export function table(columns, items, ifEmpty, order) {
  if (items.length === 0) return h("p.empty", {}, ifEmpty);
  const heads = columns.map(({ title, sort, style }) => {
    if (!order || !sort) return h("th", { class: style }, title);
    const isSorted = sort.replace(/^-/, "") === order.key;
    const [direction, turned] = order.descending ? ["descending", ""] : ["ascending", "-"];
    const link = h("a", { href: here({ sort: isSorted ? turned + order.key : sort }) }, title);
    return h("th", { class: style, "aria-sort": isSorted && direction }, link);
  });
  /** @param {Item} item */
  const cells = (item) => columns.map(({ cell, style }) => h("td", { class: style }, cell(item)));
  const rows = items.map((item) => h("tr", {}, cells(item)));
  const grid = h("table", {}, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, rows));
  return h("div.scroll", {}, grid);
}

/** The index of the first row that is wanted. */
export function firstRow(rows = PAGE_ROWS) {
  return (Math.max(1, Number.parseInt(parameter("page"), 10) || 1) - 1) * rows;
}

/** @param {number} total */
export function pager(total, rows = PAGE_ROWS) {
  const first = firstRow(rows);
  if (first === 0 && total <= rows) return false;
  const page = first / rows + 1;
  const last = Math.max(1, Math.ceil(total / rows));
  const range = `${count(Math.min(first + 1, total))} to ${count(Math.min(first + rows, total))}`;
  return h(
    "nav.pager",
    { "aria-label": "More rows" },
    h("span.quiet", {}, `${range} of ${count(total)}`),
    h("a.button", { href: page > 1 && here({ page: Math.min(page - 1, last) }) }, "Previous"),
    h("a.button", { href: page < last && here({ page: page + 1 }) }, "Next"),
  );
}

/** @param {ClusterStatus} status */
export function holdNotices(status) {
  return Object.entries(status.held_queues)
    .sort()
    .map(([path, why]) => h("p.notice.wary", {}, `Queue ${path} is on hold, ${why}.`));
}
