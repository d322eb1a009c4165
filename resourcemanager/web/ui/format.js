// Numbers and times, as people read them.

const SHORT = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const CLOCK = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

/** @param {number} amount */
export function count(amount) {
  return amount.toLocaleString("en");
}

/**
 * @param {number} amount
 * @param {string} noun
 */
export function plural(amount, noun) {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** @param {number} mb */
export function memory(mb) {
  if (mb < 1024) return `${count(mb)} MB`;
  return mb < 1000 * 1024 ? `${SHORT.format(mb / 1024)} GB` : `${SHORT.format(mb / 2 ** 20)} TB`;
}

/** @param {Resources} amounts */
export function size(amounts) {
  return `${memory(amounts.memory_mb)}, ${plural(amounts.vcores, "vcore")}`;
}

/** @param {number} ms */
export function duration(ms) {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  if (seconds < 10) return `${(Math.max(0, ms) / 1000).toFixed(1)} s`;
  if (seconds < 60) return `${seconds} s`;
  if (hours === 0) return `${minutes} min ${seconds % 60} s`;
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} days`;
}

/**
 * @param {string} start
 * @param {string | undefined} end Now, if there is none.
 */
export function elapsed(start, end) {
  return duration((end === undefined ? Date.now() : Date.parse(end)) - Date.parse(start));
}

/** @param {string} time */
export function clock(time) {
  return CLOCK.format(Date.parse(time));
}

/** @param {string} word */
export function capitalize(word) {
  return word.charAt(0).toUpperCase() + word.slice(1).toLowerCase();
}
