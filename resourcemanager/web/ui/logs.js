// One container's log files, followed as they grow.

import { call, messageOf } from "./api.js";
import { h, patch, Widget } from "./dom.js";
import { here, parameter } from "./parts.js";

const TAIL_BYTES = 128 << 10;
const MAX_CHARACTERS = 512 << 10;
const INTERVAL_MS = 1000;
const FAVOURITES = ["stderr", "syslog", "stdout"];
const NO_FILES =
  "Its node has no output of it. If logs are aggregated, `heddle app logs` reads them from there.";

/** @param {Place} place */
export function logs({ container_id, node }) {
  return h("heddle-logs", { "data-key": container_id, node, file: parameter("file") });
}

/** The end of a file. */
class Tail {
  text = "";
  bytesRead = 0;
  isCut = false;
  #decoder = new TextDecoder();

  /** @param {{data: string, offset: string}} chunk */
  add({ data, offset }) {
    const bytes = Uint8Array.from(atob(data), (each) => each.charCodeAt(0));
    this.isCut ||= Number(offset) > this.bytesRead;
    this.bytesRead = Number(offset) + bytes.length;
    this.text += this.#decoder.decode(bytes, { stream: true });
    if (this.text.length <= MAX_CHARACTERS) return;
    this.text = this.text.slice(-MAX_CHARACTERS / 2);
    this.isCut = true;
  }
}

class LogsWidget extends Widget {
  static observedAttributes = ["file"];

  /** @type {Map<string, Tail>} */
  #files = new Map();
  #head = h("div");
  #text = document.createTextNode("");
  #view = h("pre", { tabindex: 0, role: "log", "aria-live": "off", hidden: true }, this.#text);
  #shown = "";
  #note = "";

  async connectedCallback() {
    this.append(this.#head, this.#view);
    while (this.isConnected) {
      const isBehind = !document.hidden && (await this.#read());
      this.#show();
      if (!isBehind) await new Promise((resume) => setTimeout(resume, INTERVAL_MS));
    }
  }

  attributeChangedCallback() {
    if (this.isConnected) this.#show();
  }

  /** Returns whether there is more. */
  async #read() {
    try {
      const { chunks, end } = await call("Applications/ReadLogs", {
        node: this.getAttribute("node"),
        container_id: this.dataset.key,
        offsets: Object.fromEntries([...this.#files].map(([name, tail]) => [name, tail.bytesRead])),
        tail_bytes: TAIL_BYTES,
      });
      for (const chunk of chunks) {
        const tail = this.#files.get(chunk.file) ?? new Tail();
        tail.add(chunk);
        this.#files.set(chunk.file, tail);
      }
      this.#note = this.#files.size > 0 ? "" : NO_FILES;
      return !end;
    } catch (error) {
      this.#note = messageOf(error);
      return false;
    }
  }

  #show() {
    const names = [...this.#files.keys()].sort();
    const wishes = [this.getAttribute("file") ?? "", ...FAVOURITES, ...names];
    const name = wishes.find((each) => this.#files.has(each)) ?? "";
    const tail = this.#files.get(name);
    const links = names.map((file) =>
      h("a", { href: here({ file }), "aria-current": file === name }, file),
    );
    const cut = tail?.isCut ? "This is its end. `heddle app logs` prints all of it." : "";
    patch(
      this.#head,
      h(
        "div",
        {},
        h("nav.choices", { "aria-label": "Files" }, links),
        h("p.quiet", {}, this.#note || cut),
      ),
    );

    const view = this.#view;
    const follows =
      name !== this.#shown || view.scrollHeight - view.scrollTop - view.clientHeight < 8;
    const text = tail?.text ?? "";
    // Appending keeps what the reader has selected.
    if (text.startsWith(this.#text.data)) this.#text.appendData(text.slice(this.#text.length));
    else this.#text.data = text;
    view.hidden = tail === undefined;
    view.ariaLabel = this.#shown = name;
    if (follows) view.scrollTop = view.scrollHeight;
  }
}

customElements.define("heddle-logs", LogsWidget);
