#include "simulator/report/html/timelines.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "common/text.h"
#include "simulator/report/html/markup.h"
#include "simulator/report/words.h"

namespace heddle::simulator::html {
namespace {

constexpr size_t kMaxQuotedJams = 3;
constexpr size_t kMaxQuoteBytes = 1000;

double EndSeconds(const Outcome& outcome) {
  return outcome.samples.empty() ? 0 : Seconds(outcome.samples.back().to);
}

// A deadlock lasts for ever, so only its start needs a place on the axis.
Axis SharedAxis(const Comparison& comparison) {
  double max_s = 0;
  for (const Variant& variant : comparison.variants) {
    const Outcome& outcome = variant.course->outcome;
    max_s = std::max(
        max_s, outcome.deadlocked ? Seconds(outcome.last_progress) * 1.25 : EndSeconds(outcome));
  }
  return Axis::Time(max_s);
}

double MostWaiting(const Outcome& outcome) {
  double most = 0;
  for (const Sample& sample : outcome.samples) most = std::max(most, sample.waiting_jobs);
  return most;
}

class Timeline {
 public:
  Timeline(const Variant& variant, const Axis& axis, double most_waiting)
      : variant_(variant), axis_(axis), most_waiting_(std::max(most_waiting, 1.0)) {}

  std::string Draw() const {
    const std::string room =
        Area("idle", [](const Sample&) { return 1.0; }) +
        Area("tasks", [](const Sample& sample) { return sample.masters + sample.tasks; }) +
        Area("masters", &Sample::masters);
    const std::string waiting =
        Area("waiting", [&](const Sample& sample) { return sample.waiting_jobs / most_waiting_; });
    return fmt::format(
        R"(<figure><figcaption><h3>{}</h3>{}</figcaption><div>)"
        R"(<svg class="room" role="img" aria-label="AM, task and idle room over time">{}{}</svg>)"
        R"(<svg class="line" role="img" aria-label="Waiting jobs over time">{}</svg>{}{})"
        "</div></figure>\n",
        Escape(variant_.name), Caption(), Stretched(room), Marks(), Stretched(waiting),
        axis_.Labels(), Notes());
  }

 private:
  std::string Stretched(std::string_view areas) const {
    return fmt::format(R"({}<svg viewBox="0 0 2000 200" preserveAspectRatio="none">{}</svg>)",
                       axis_.Grid(), areas);
  }

  // A step for each sample, in the box of Stretched(). `height` is from 0 to 1.
  std::string Area(std::string_view kind,
                   const std::function<double(const Sample&)>& height) const {
    std::string path = "M0 200";
    int64_t level = 200;
    for (const Sample& sample : outcome_.samples) {
      const int64_t next = 200 - std::lround(200 * std::clamp(height(sample), 0.0, 1.0));
      if (std::exchange(level, next) == next) continue;
      path += fmt::format("H{:.0f}V{}", 20 * axis_.At(Seconds(sample.from)), level);
    }
    return fmt::format(R"(<path class="{}" d="{}H{:.0f}V200Z"/>)", kind, path,
                       outcome_.deadlocked ? 2000 : 20 * axis_.At(EndSeconds(outcome_)));
  }

  std::string Caption() const {
    const Figure makespan_s = variant_.runs.at(variant_.course->seed).figures.makespan_s;
    std::string text =
        makespan_s ? fmt::format("<p>done in <b>{}</b></p>", FormatTime(*makespan_s))
                   : fmt::format(R"(<p class="loss"><b>{}</b></p>)", WhyNoMakespan(variant_));
    text +=
        fmt::format("<p>up to {} waiting</p>", Counted(std::round(MostWaiting(outcome_)), "job"));
    if (variant_.runs.size() > 1) text += fmt::format("<p>seed {}</p>", variant_.course->seed);
    return text;
  }

  std::string Marks() const {
    std::string svg;
    if (outcome_.deadlocked) {
      const double at = axis_.At(OnsetSeconds(outcome_));
      const bool flip = at > 60;
      svg = fmt::format(
          R"(<rect class="veil" x="{0:.2f}%" width="{1:.2f}%" height="100%"/>)"
          R"(<rect class="stuck" x="{0:.2f}%" width="{1:.2f}%" height="100%"/>)"
          R"(<line class="onset" x1="{0:.2f}%" x2="{0:.2f}%" y2="100%"/>)"
          R"(<svg x="{0:.2f}%" y="50%"><rect class="flag" x="{2}" y="-11" width="92" height="22"/>)"
          R"(<text class="flag" x="{2}" dx="46" y="4">DEADLOCK</text></svg>)",
          at, 100 - at, flip ? -92 : 0);
    }
    std::set<std::pair<int64_t, bool>> drawn;
    for (const Jam& jam : outcome_.jams) {
      const double at = axis_.At(Seconds(jam.at));
      if (!drawn.emplace(std::lround(at), jam.broken).second) continue;
      svg += fmt::format(
          R"(<svg x="{:.2f}%"><path class="jam{}" d="M-5-9h10l-5 9z"><title>{}</title></path></svg>)",
          at, jam.broken ? " broken" : "", Quote(jam));
    }
    return svg;
  }

  static std::string Quote(const Jam& jam) {
    return Escape(Truncate(jam.text, kMaxQuoteBytes)) +
           (jam.text.size() > kMaxQuoteBytes ? "…" : "");
  }

  static std::string Note(const Jam& jam) {
    return fmt::format("<li>At {}, the ResourceManager {} a standstill: <q>{}</q></li>",
                       FormatTime(Seconds(jam.at)), jam.broken ? "broke" : "reported", Quote(jam));
  }

  std::string Notes() const {
    std::string notes;
    std::string_view quoted;
    std::span<const Jam> jams = outcome_.jams;
    if (const Jam* last = FinalJam(outcome_)) {
      notes = Note(*last);
      quoted = last->text;
      jams = jams.first(jams.size() - 1);
    }
    for (const std::string& line : Losses(variant_)) {
      // A job that is caught in the standstill gives that as its reason.
      if (!quoted.empty() && line.find(quoted) != std::string::npos) continue;
      notes += fmt::format("<li>{}</li>", Escape(line));
    }
    if (!notes.empty()) notes = fmt::format(R"(<ul class="notes">{}</ul>)", notes);
    if (jams.empty()) return notes;
    std::string first;
    for (const Jam& jam : jams.first(std::min(jams.size(), kMaxQuotedJams))) first += Note(jam);
    if (jams.size() > kMaxQuotedJams) {
      first += fmt::format("<li>And {} more.</li>", jams.size() - kMaxQuotedJams);
    }
    return fmt::format(
        "{}<details><summary>{} on the way, {} broken</summary><ul>{}</ul></details>", notes,
        Counted(static_cast<double>(jams.size()), "standstill"),
        std::ranges::count_if(jams, &Jam::broken), first);
  }

  const Variant& variant_;
  const Outcome& outcome_ = variant_.course->outcome;
  const Axis& axis_;
  const double most_waiting_;
};

std::string Legend(const Comparison& comparison) {
  std::string keys;
  const auto add = [&](std::string_view kind, std::string_view shape, std::string_view label) {
    keys += fmt::format(R"(<li><svg aria-hidden="true"><path class="{}" d="{}"/></svg>{}</li>)",
                        kind, shape, label);
  };
  constexpr std::string_view kSquare = "M0 0h12v12H0z";
  add("masters", kSquare, "ApplicationMasters");
  add("tasks", kSquare, "Tasks");
  add("idle", kSquare, "Idle");
  add("waiting", kSquare, "Jobs waiting for an AM");
  std::set<bool> kinds;
  for (const Variant& variant : comparison.variants) {
    for (const Jam& jam : variant.course->outcome.jams) kinds.insert(jam.broken);
  }
  for (const bool broken : kinds) {
    add(broken ? "jam broken" : "jam", "M1 2h10l-5 9z",
        broken ? "Standstill broken" : "Standstill reported");
  }
  return fmt::format(R"(<ul class="legend">{}</ul>)", keys);
}

}  // namespace

std::string Timelines(const Comparison& comparison) {
  const Axis axis = SharedAxis(comparison);
  double most_waiting = 0;
  for (const Variant& variant : comparison.variants) {
    most_waiting = std::max(most_waiting, MostWaiting(variant.course->outcome));
  }
  std::string figures;
  for (const Variant& variant : comparison.variants) {
    figures += Timeline(variant, axis, most_waiting).Draw();
  }
  return fmt::format(
      R"(<section class="{}"><h2>Who holds the cluster, over time</h2><p class="help">A )"
      "band’s height is the whole cluster. Only tasks do work. All variants share the scales."
      "</p>{}\n{}</section>\n",
      comparison.variants.size() > 6 ? "many" : "few", Legend(comparison), figures);
}

}  // namespace heddle::simulator::html
