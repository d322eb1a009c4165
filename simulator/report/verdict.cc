#include "simulator/report/verdict.h"

#include <algorithm>

#include "common/text.h"
#include "simulator/report/words.h"

namespace heddle::simulator {
namespace {

using Variants = std::vector<const Variant*>;

double MakespanSeconds(const Variant* variant) { return *variant->Mean(&Figures::makespan_s); }
double Finished(const Variant* variant) { return *variant->Mean(&Figures::finished); }

// Those whose makespans can be compared, shortest first.
Variants Ranked(const Comparison& comparison) {
  Variants ranked;
  double most = 0;
  for (const Variant& variant : comparison.variants) {
    if (!variant.Mean(&Figures::makespan_s)) continue;
    ranked.push_back(&variant);
    most = std::max(most, Finished(&variant));
  }
  std::erase_if(ranked, [&](const Variant* variant) { return Finished(variant) < most; });
  std::ranges::stable_sort(ranked, {}, MakespanSeconds);
  return ranked;
}

// In quotes, since a policy is called "none".
std::string Names(const Variants& variants) {
  std::string first = fmt::format("“{}”", variants[0]->name);
  if (variants.size() == 1) return first;
  if (variants.size() == 2) return fmt::format("{} and “{}”", first, variants[1]->name);
  return fmt::format("{} and {} others", first, variants.size() - 1);
}

std::string Clause(const Variants& subjects, std::string_view singular, std::string_view plural,
                   std::string_view rest) {
  return fmt::format("{} {} {}", Names(subjects), subjects.size() == 1 ? singular : plural, rest);
}

// Where jobs trickle in, the last arrival sets every makespan, and only job times differ.
std::string TieBreak(const Variants& tied) {
  const auto mean_s = [](const Variant* variant) { return *variant->Mean(&Figures::mean_job_s); };
  const auto [best, worst] = std::ranges::minmax(tied, {}, mean_s);
  if (mean_s(worst) <= mean_s(best) * 1.05) return "";
  return fmt::format(", but the mean job takes {} under {} and {} under {}",
                     FormatTime(mean_s(best)), Names({best}), FormatTime(mean_s(worst)),
                     Names({worst}));
}

std::string Success(const Comparison& comparison, const Variants& ranked) {
  const Variants fastest = Fastest(comparison);
  const Variant& best = *ranked.front();
  const double finished = Finished(&best);
  const double lost = best.Lost();
  const std::string jobs = lost > 0 ? fmt::format("only {} of {}", FormatCount(finished),
                                                  Counted(finished + lost, "job"))
                                    : Counted(finished, "job");
  const std::string time = FormatTime(MakespanSeconds(&best));
  if (fastest.size() == ranked.size()) {
    return Clause(fastest, "finishes", "finish", fmt::format("{} in {}", jobs, time)) +
           TieBreak(ranked);
  }
  const double ratio = MakespanSeconds(ranked.back()) / MakespanSeconds(&best);
  const std::string lag = ratio < 1.5
                              ? fmt::format("{:.0f}% longer", std::max(1.0, ratio * 100 - 100))
                              : fmt::format("{:.1f} times as long", ratio);
  return fmt::format(
      "{}; {} takes {}",
      Clause(fastest, "finishes", "finish", fmt::format("{} soonest, in {}", jobs, time)),
      Names({ranked.back()}), lag);
}

std::string Deadlock(const Variants& deadlocked) {
  const Variant& first = *deadlocked.front();
  std::string when = "before the work is done";
  if (deadlocked.size() == 1) {
    when = first.runs.size() == 1
               ? "at " + FormatTime(OnsetSeconds(first.course->outcome))
               : fmt::format("with {} of {} seeds", first.Deadlocks(), first.runs.size());
  }
  return Clause(deadlocked, "deadlocks", "deadlock", when);
}

}  // namespace

Variants Fastest(const Comparison& comparison) {
  Variants ranked = Ranked(comparison);
  if (ranked.empty()) return ranked;
  const double limit_s = MakespanSeconds(ranked.front()) * 1.005;
  std::erase_if(ranked, [&](const Variant* variant) { return MakespanSeconds(variant) > limit_s; });
  return ranked;
}

std::string Verdict(const Comparison& comparison) {
  const Variants ranked = Ranked(comparison);
  Variants deadlocked;
  Variants short_of_jobs;
  for (const Variant& variant : comparison.variants) {
    if (std::ranges::count(ranked, &variant) > 0) continue;
    (variant.Deadlocks() > 0 ? deadlocked : short_of_jobs).push_back(&variant);
  }
  std::vector<std::string> clauses;
  if (!ranked.empty()) clauses.push_back(Success(comparison, ranked));
  if (!short_of_jobs.empty()) {
    clauses.push_back(ranked.empty() ? Clause(short_of_jobs, "does", "do", "not get the work done")
                                     : Clause(short_of_jobs, "finishes", "finish", "fewer jobs"));
  }
  if (!deadlocked.empty()) clauses.push_back(Deadlock(deadlocked));
  return Join(clauses, "; ") + ".";
}

}  // namespace heddle::simulator
