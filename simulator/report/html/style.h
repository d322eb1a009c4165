#pragma once

#include <string_view>

namespace heddle::simulator::html {

// The hues are Okabe and Ito's, which colour-blind readers can tell apart. Each keeps one meaning
// through the page, and a deadlock is also hatched and named.
inline constexpr std::string_view kStyle = R"css(
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --ink: #1b2129; --faint: #5a6472; --rule: #dfe3e8;
  --masters: #e69f00; --tasks: #0072b2; --idle: #dde2e8; --waiting: #cc79a7;
  --bar: #a3aebc; --best: #009e73; --bad: #b53a00;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #11151a; --card: #1a2027; --ink: #e7ebf0; --faint: #9ba6b4; --rule: #303944;
    --tasks: #2f8fd0; --idle: #39434f; --bar: #66748a; --bad: #ff8a5c;
  }
}
* { box-sizing: border-box; margin: 0; }
body {
  max-width: 1160px; margin: auto; padding: 24px 20px; overflow-wrap: anywhere;
  background: var(--page); color: var(--ink); font: 14px/1.45 system-ui, sans-serif;
  font-variant-numeric: tabular-nums; print-color-adjust: exact;
}
header p, .help, figcaption p, details { color: var(--faint); font-weight: normal; }
header b, figcaption b { color: var(--ink); }
.badge {
  display: inline-block; margin-right: 6px; padding: 1px 10px; border: 1px solid;
  border-radius: 12px; color: var(--ink); font-size: 12px;
}
h1 { margin: 12px 0 20px; font-size: clamp(18px, 2.6vw, 25px); line-height: 1.3; }
h2 { font-size: 16px; }
h3 { font-size: 14px; }
main, .three { display: grid; grid-template-columns: minmax(0, 1fr); gap: 14px; }
section { padding: 14px 18px; border: 1px solid var(--rule); border-radius: 8px;
  background: var(--card); }
.help { margin: 2px 0 8px; font-size: 12.5px; }
svg { display: block; width: 100%; overflow: visible; }
svg svg { width: auto; }
.shared { position: absolute; width: 0; height: 0; }
.axis text { fill: var(--faint); font-size: 11px; }
.grid { stroke: var(--rule); }
#hatch path { stroke: var(--bad); stroke-width: 1.2; }
.veil { fill: var(--card); opacity: .35; }
.stuck { fill: url(#hatch); opacity: .6; }
.loss, .loss b, tr.bad td:nth-child(2) { color: var(--bad); }

.row { margin-top: 7px; }
.row p { display: flex; justify-content: space-between; gap: 10px; margin-bottom: 2px;
  font-size: 13px; }
.row b { flex: none; }
.row span.loss { margin-right: 6px; font-weight: normal; }
.row p.loss { margin: 0; font-size: 12px; line-height: 12px; }
.row p.loss svg { flex: 1; min-width: 0; }
.bar { fill: var(--bar); }
.best .bar { fill: var(--best); }
.whisker { stroke: var(--ink); stroke-width: 1.2; }
.notch { stroke: var(--ink); stroke-width: 2; }

.legend { position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: 2px 18px;
  padding: 6px 0; background: var(--card); font-size: 13px; }
.legend li { display: flex; align-items: center; gap: 6px; }
.legend svg { width: 12px; height: 12px; }
figure { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px 16px; margin-top: 14px;
  break-inside: avoid; }
figcaption { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 12px; font-size: 13px; }
.room { height: 84px; }
.line { height: 22px; margin-top: 3px; border-bottom: 1px solid var(--faint); }
.many figure { gap: 4px; margin-top: 8px; }
.many .room { height: 52px; }
.many .line { height: 14px; }
.masters { fill: var(--masters); }
.tasks { fill: var(--tasks); }
.idle { fill: var(--idle); }
.waiting { fill: var(--waiting); }
.onset { stroke: var(--bad); stroke-width: 2.5; }
rect.flag { fill: var(--bad); }
text.flag { fill: var(--card); font-size: 12px; font-weight: bold; text-anchor: middle; }
.jam { fill: var(--bad); stroke: var(--bad); }
.jam.broken { fill: var(--card); stroke: var(--ink); }
.notes { margin: 4px 0; padding: 0 0 0 10px; border-left: 3px solid var(--bad); list-style: none;
  font-size: 12.5px; }
li + li { margin-top: 2px; }
details { margin-top: 4px; font-size: 12.5px; }
summary { cursor: pointer; }
dd { margin-left: 20px; }

.scroll { margin-bottom: 10px; overflow-x: auto; }
table { width: 100%; border-spacing: 0; font-size: 12.5px; white-space: nowrap; }
th, td { padding: 5px 0 5px 14px; border-bottom: 1px solid var(--rule); text-align: right; }
th:first-child { position: sticky; left: 0; padding: 5px 6px 5px 0; background: var(--card);
  text-align: left; white-space: normal; overflow-wrap: break-word; max-width: 40vw; }
tr:first-child th { color: var(--faint); font-weight: normal; }

@media (min-width: 860px) {
  .three { grid-template-columns: repeat(3, minmax(0, 1fr)); }
  .three .help { min-height: 2.9em; }
  .few figure { grid-template-columns: 190px minmax(0, 1fr); }
  .few figcaption { display: block; }
}
@media (max-width: 500px) {
  body { padding: 14px 8px; }
  section { padding: 12px; }
}
)css";

}  // namespace heddle::simulator::html
