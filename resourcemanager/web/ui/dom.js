// Pages are built from elements and text nodes, never from markup, so users' text stays text.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @param {string} name A tag, and its classes after full stops: "p.notice.bad".
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {HTMLElement}
 */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length > 0) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) setAttribute(element, key, String(value));
  }
  append(element, children);
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {Child} child
 */
function append(element, child) {
  if (Array.isArray(child)) {
    for (const each of child) append(element, each);
  } else if (child !== undefined && child !== false) {
    element.append(child instanceof Node ? child : String(child));
  }
}

/**
 * @param {HTMLElement} element
 * @param {string} name
 * @param {string} value
 */
function setAttribute(element, name, value) {
  // The content security policy allows styles only this way.
  if (name === "style") element.style.cssText = value;
  else element.setAttribute(name, value);
}

/** An element that keeps its own contents. A page gives it only attributes. */
export class Widget extends HTMLElement {}

/**
 * Makes the children of `old` like those of `next`, changing as little as it can, so that the
 * focus, a selection and what has been typed outlast a refresh. A child with a `data-key` is kept
 * even if others come or go before it.
 *
 * @param {HTMLElement} old
 * @param {HTMLElement} next
 */
export function patch(old, next) {
  /** @param {Node} node */
  const keyOf = (node) => (node instanceof HTMLElement ? node.dataset.key : undefined);
  const wanted = [...next.childNodes];
  const keys = new Set(wanted.map(keyOf));
  for (const child of [...old.childNodes]) {
    if (keyOf(child) !== undefined && !keys.has(keyOf(child))) child.remove();
  }
  wanted.forEach((child, index) => {
    const here = old.childNodes[index];
    if (here?.nodeName === child.nodeName && keyOf(here) === keyOf(child)) update(here, child);
    else if (here === undefined || keyOf(here) !== undefined) old.insertBefore(child, here ?? null);
    else here.replaceWith(child);
  });
  while (old.childNodes.length > wanted.length) old.lastChild?.remove();
}

/**
 * @param {Node} old
 * @param {Node} next
 */
function update(old, next) {
  if (!(old instanceof HTMLElement && next instanceof HTMLElement)) {
    if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!next.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) !== value) setAttribute(old, name, value);
  }
  if (!(old instanceof Widget)) patch(old, next);
}
