#include "simulator/report/html/page.h"

#include "simulator/report/html/bars.h"
#include "simulator/report/html/markup.h"
#include "simulator/report/html/style.h"
#include "simulator/report/html/timelines.h"
#include "simulator/report/table.h"
#include "simulator/report/verdict.h"
#include "simulator/report/words.h"

namespace heddle::simulator::html {
namespace {

constexpr std::string_view kPage = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{workload}: a Heddle simulation</title>
<style>{style}</style>
</head>
<body>
<svg class="shared" aria-hidden="true">
<pattern id="hatch" width="8" height="8" patternUnits="userSpaceOnUse">
<path d="M-1 1l2-2M0 8l8-8M7 9l2-2"/></pattern>
</svg>
<header>
<p><span class="badge">All figures are simulated</span> <b>{workload}</b>: {setting}</p>
<h1>{verdict}</h1>
</header>
<main>
{bars}{timelines}<section>
<h2>Figures</h2>
<p class="help">A job’s time runs from its submission to its end. AM wait is the mean time until its
ApplicationMaster is launched. AM/task/idle are the mean parts of the cluster.{spread}</p>
<div class="scroll" tabindex="0"><table>
{table}</table></div>
<details><summary>What each variant sets</summary><dl>
{overrides}</dl></details>
</section>
</main>
</body>
</html>
)";

std::string TableRows(const Comparison& comparison) {
  const std::vector<std::vector<std::string>> rows = Table(comparison, Columns::kAll);
  std::string text;
  for (size_t row = 0; row < rows.size(); ++row) {
    const bool is_bad = row > 0 && !comparison.variants[row - 1].Mean(&Figures::makespan_s);
    text += is_bad ? R"(<tr class="bad">)" : "<tr>";
    for (size_t column = 0; column < rows[row].size(); ++column) {
      text += fmt::format("<{0}>{1}</{0}>", row == 0 || column == 0 ? "th" : "td",
                          Escape(rows[row][column]));
    }
    text += "</tr>\n";
  }
  return text;
}

std::string Overrides(const Comparison& comparison) {
  std::string text;
  for (const Variant& variant : comparison.variants) {
    text += fmt::format("<dt>{}</dt>\n", Escape(variant.name));
    for (const auto& [key, value] : variant.settings) {
      text += fmt::format("<dd><code>{}={}</code></dd>\n", Escape(key), Escape(value));
    }
  }
  return text;
}

}  // namespace

std::string Page(const Comparison& comparison) {
  return fmt::format(
      kPage, fmt::arg("workload", Escape(comparison.workload)), fmt::arg("style", kStyle),
      fmt::arg("setting", Escape(Setting(comparison))),
      fmt::arg("verdict", Escape(Verdict(comparison))), fmt::arg("bars", Bars(comparison)),
      fmt::arg("timelines", Timelines(comparison)),
      fmt::arg("spread", comparison.seeds() > 1 ? " ± is the seeds’ standard deviation." : ""),
      fmt::arg("table", TableRows(comparison)), fmt::arg("overrides", Overrides(comparison)));
}

}  // namespace heddle::simulator::html
