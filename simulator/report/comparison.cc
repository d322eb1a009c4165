#include "simulator/report/comparison.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace heddle::simulator {

void Variant::Record(uint64_t seed, Outcome outcome, bool keep_jobs) {
  Run& run = runs[seed] = {Figures::Of(outcome)};
  std::vector<JobResult> jobs = std::move(outcome.jobs);
  for (const JobResult& job : jobs) {
    if (job.end != JobResult::End::kFinished) run.first_losses.try_emplace(job.end, job);
  }
  if (keep_jobs) run.jobs = std::move(jobs);
  if (!course ||
      std::pair(!outcome.deadlocked, seed) < std::pair(!course->outcome.deadlocked, course->seed)) {
    course = {seed, std::move(outcome)};
  }
}

std::optional<Spread> Variant::Over(FigureField field) const {
  std::vector<double> values;
  for (const auto& [seed, run] : runs) {
    if (!(run.figures.*field)) return std::nullopt;
    values.push_back(*(run.figures.*field));
  }
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const auto [min, max] = std::ranges::minmax(values);
  return Spread{mean, min, max, min == max ? 0 : std::sqrt(squares / (count - 1))};
}

Figure Variant::Mean(FigureField field) const {
  const std::optional<Spread> spread = Over(field);
  return spread ? Figure(spread->mean) : std::nullopt;
}

int Variant::Deadlocks() const {
  int count = 0;
  for (const auto& [seed, run] : runs) count += run.figures.deadlock_at_s ? 1 : 0;
  return count;
}

const JobResult* Variant::FirstLoss(JobResult::End end) const {
  for (const auto& [seed, run] : runs) {
    const auto loss = run.first_losses.find(end);
    if (loss != run.first_losses.end()) return &loss->second;
  }
  return nullptr;
}

}  // namespace heddle::simulator
