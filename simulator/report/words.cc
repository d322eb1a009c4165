#include "simulator/report/words.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace heddle::simulator {
namespace {

using End = JobResult::End;

struct Ending {
  End end;
  std::string_view name;
  FigureField count;
};

constexpr auto kEndings = std::to_array<Ending>({
    {End::kFinished, "finished", &Figures::finished},
    {End::kRefused, "refused", &Figures::refused},
    {End::kFailed, "failed", &Figures::failed},
    {End::kUnfinished, "unfinished", &Figures::unfinished},
});

}  // namespace

TimeUnit TimeUnit::For(double span_s) {
  if (span_s >= 10 * 86400) return {"d", 86400};
  if (span_s >= 5 * 3600) return {"h", 3600};
  if (span_s >= 1000) return {"min", 60};
  return {"s", 1};
}

TimeUnit TimeUnit::For(const std::vector<Variant>& variants, FigureField field) {
  Figure least_s;
  for (const Variant& variant : variants) {
    const Figure time_s = variant.Mean(field);
    if (time_s && (!least_s || time_s < least_s)) least_s = time_s;
  }
  return For(least_s.value_or(0));
}

std::string TimeUnit::Format(double time_s) const {
  const double amount = time_s / seconds;
  const int decimals = (amount < 99.95 ? 1 : 0) + (amount < 9.995 && seconds > 1 ? 1 : 0);
  return fmt::format("{:.{}f} {}", amount, decimals, name);
}

std::string FormatTime(double time_s) { return TimeUnit::For(time_s).Format(time_s); }

std::string FormatCount(double count) {
  if (count == std::round(count)) return fmt::format("{:.0f}", count);
  // One loss in a hundred seeds must not read as none.
  return count < 1 ? fmt::format("{:.2g}", count) : fmt::format("{:.1f}", count);
}

std::string Counted(double count, std::string_view noun) {
  return fmt::format("{} {}{}", FormatCount(count), noun, count == 1 ? "" : "s");
}

std::string_view Name(End end) { return std::ranges::find(kEndings, end, &Ending::end)->name; }

std::string WhyNoMakespan(const Variant& variant) {
  const int deadlocks = variant.Deadlocks();
  if (deadlocks == 0) {
    return variant.Mean(&Figures::unfinished) > 0 ? "UNFINISHED" : "NO JOB FINISHED";
  }
  std::string text = "DEADLOCK at " + FormatTime(OnsetSeconds(variant.course->outcome));
  if (variant.runs.size() > 1) {
    text += fmt::format(" ({} of {} seeds)", deadlocks, variant.runs.size());
  }
  return text;
}

std::string Setting(const Comparison& comparison) {
  // A launcher that never starts submits no children, so variants may count differently.
  double jobs = 0;
  for (const Variant& variant : comparison.variants) {
    double count = 0;
    for (const Ending& ending : kEndings) count += *variant.Mean(ending.count);
    jobs = std::max(jobs, std::round(count));
  }
  const auto& runs = comparison.variants.front().runs;
  return fmt::format("{} on {} ({}), {}", Counted(jobs, "job"),
                     Counted(static_cast<double>(comparison.nodes), "node"), comparison.capacity,
                     runs.size() == 1 ? fmt::format("seed {}", runs.begin()->first)
                                      : fmt::format("means of seeds {} to {}", runs.begin()->first,
                                                    runs.rbegin()->first));
}

std::vector<std::string> Losses(const Variant& variant) {
  std::vector<std::string> lines;
  for (const auto& [end, name, count] : kEndings) {
    if (const JobResult* job = variant.FirstLoss(end)) {
      lines.push_back(fmt::format("{} {}{}. The first is {}: {}",
                                  Counted(*variant.Mean(count), "job"), name,
                                  variant.runs.size() > 1 ? " per run" : "", job->name, job->why));
    }
  }
  return lines;
}

}  // namespace heddle::simulator
