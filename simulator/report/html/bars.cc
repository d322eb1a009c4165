#include "simulator/report/html/bars.h"

#include <algorithm>
#include <functional>

#include "simulator/report/html/markup.h"
#include "simulator/report/verdict.h"
#include "simulator/report/words.h"

namespace heddle::simulator::html {
namespace {

struct Row {
  std::string value;
  std::string shapes;
  std::string_view kind;  // A class of the style sheet.
};

std::string Box(const Axis& axis, double from, double to) {
  return fmt::format(R"(<rect class="bar" x="{:.2f}%" width="{:.2f}%" height="12" rx="2"/>)",
                     axis.At(from), std::max(axis.At(to) - axis.At(from), 0.5));
}

std::string Whisker(const Axis& axis, double from, double to) {
  return fmt::format(R"(<line class="whisker" x1="{:.2f}%" x2="{:.2f}%" y1="6" y2="6"/>)",
                     axis.At(from), axis.At(to));
}

std::string Notch(const Axis& axis, double value) {
  return fmt::format(R"(<line class="notch" x1="{0:.2f}%" x2="{0:.2f}%" y1="-1" y2="13"/>)",
                     axis.At(value));
}

std::string Bar(const Axis& axis, const Spread& spread) {
  return Box(axis, 0, spread.mean) + Whisker(axis, spread.min, spread.max);
}

// Of the variants that have the figure. Zeros if none has.
Spread Extent(const Comparison& comparison, FigureField field, double Spread::*part) {
  std::vector<double> values;
  for (const Variant& variant : comparison.variants) {
    if (const std::optional<Spread> spread = variant.Over(field)) values.push_back(*spread.*part);
  }
  if (values.empty()) return {};
  return {.min = std::ranges::min(values), .max = std::ranges::max(values)};
}

// `draw` gets only the variants that have a makespan, and so all figures of their jobs.
std::string Chart(const Comparison& comparison, std::string_view title, std::string_view help,
                  const Axis& axis, const std::function<Row(const Variant&)>& draw) {
  std::string rows;
  bool needs_axis = false;
  for (const Variant& variant : comparison.variants) {
    if (!variant.Mean(&Figures::makespan_s)) {
      rows += fmt::format(R"(<div class="row"><p>{}</p><p class="loss"><b>{}</b>)"
                          R"(<svg height="12"><rect class="stuck" width="100%" height="12"/></svg>)"
                          "</p></div>\n",
                          Escape(variant.name), WhyNoMakespan(variant));
      continue;
    }
    needs_axis = true;
    const Row row = draw(variant);
    rows += fmt::format(R"(<div class="row {}"><p><span>{}</span><b>{}</b></p>)"
                        R"(<svg height="12" aria-hidden="true">{}{}</svg></div>)"
                        "\n",
                        row.kind, Escape(variant.name), row.value, axis.Grid(), row.shapes);
  }
  return fmt::format(R"(<section><h2>{}</h2><p class="help">{}</p>{}{}</section>)", title, help,
                     rows, needs_axis ? axis.Labels() : "");
}

std::string Makespans(const Comparison& comparison) {
  const Axis axis = Axis::Time(Extent(comparison, &Figures::makespan_s, &Spread::max).max);
  const TimeUnit unit = TimeUnit::For(comparison.variants, &Figures::makespan_s);
  const std::string help = fmt::format("First submission to last end. The shortest is green.{}",
                                       comparison.seeds() > 1 ? " A line spans the seeds." : "");
  const std::vector<const Variant*> fastest = Fastest(comparison);
  return Chart(comparison, "Makespan", help, axis, [&](const Variant& variant) {
    const Spread time_s = *variant.Over(&Figures::makespan_s);
    const std::string loss =
        variant.Lost() > 0
            ? fmt::format(R"(<span class="loss">{} lost</span> )", Counted(variant.Lost(), "job"))
            : "";
    return Row{loss + unit.Format(time_s.mean), Bar(axis, time_s),
               std::ranges::count(fastest, &variant) > 0 ? "best" : ""};
  });
}

std::string JobTimes(const Comparison& comparison) {
  const double min_s = Extent(comparison, &Figures::min_job_s, &Spread::mean).min;
  const double max_s = Extent(comparison, &Figures::max_job_s, &Spread::mean).max;
  // In a trace, a few long jobs would press all others against the edge.
  const bool is_wide =
      max_s > 100 * std::max(1.0, Extent(comparison, &Figures::median_job_s, &Spread::mean).min);
  const Axis axis = is_wide ? Axis::LogTime(min_s, max_s) : Axis::Time(max_s);
  const TimeUnit unit = TimeUnit::For(comparison.variants, &Figures::median_job_s);
  const std::string help =
      fmt::format("The median, in a box of half the jobs. The second mark is P99.{}",
                  is_wide ? " Log scale." : "");
  return Chart(comparison, "Job times", help, axis, [&](const Variant& variant) {
    const auto mean = [&](FigureField field) { return *variant.Mean(field); };
    return Row{unit.Format(mean(&Figures::median_job_s)),
               Whisker(axis, mean(&Figures::min_job_s), mean(&Figures::max_job_s)) +
                   Box(axis, mean(&Figures::p25_job_s), mean(&Figures::p75_job_s)) +
                   Notch(axis, mean(&Figures::median_job_s)) +
                   Notch(axis, mean(&Figures::p99_job_s))};
  });
}

std::string Fairness(const Comparison& comparison) {
  const Axis axis = Axis::ZeroToOne();
  return Chart(comparison, "Fairness",
               "Jain’s index of the slowdowns. At 1, all jobs are slowed alike.", axis,
               [&](const Variant& variant) {
                 const Spread index = *variant.Over(&Figures::fairness);
                 return Row{fmt::format("{:.2f}", index.mean), Bar(axis, index)};
               });
}

}  // namespace

std::string Bars(const Comparison& comparison) {
  return fmt::format("<div class=\"three\">{}{}{}</div>\n", Makespans(comparison),
                     JobTimes(comparison), Fairness(comparison));
}

}  // namespace heddle::simulator::html
