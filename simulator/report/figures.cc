#include "simulator/report/figures.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace heddle::simulator {
namespace {

using End = JobResult::End;

// By nearest rank, so that it is the time of some job.
double Percentile(const std::vector<double>& sorted, size_t percent) {
  return sorted[std::max<size_t>((sorted.size() * percent + 99) / 100, 1) - 1];
}

void MeasureJobs(const std::vector<JobResult>& jobs, Figures& figures) {
  std::vector<double> times_s;
  Duration first = Duration::max();
  Duration last{};
  Duration total{};
  Duration waited{};
  double slowdowns = 0;
  double squares = 0;
  for (const JobResult& job : jobs) {
    if (job.end == End::kRefused) continue;
    first = std::min(first, job.submitted);
    last = std::max(last, job.ended.value_or(last));
    if (job.end != End::kFinished) continue;
    const Duration time = *job.ended - job.submitted;
    times_s.push_back(Seconds(time));
    total += time;
    waited += job.started.value_or(job.submitted) - job.submitted;
    constexpr Duration kTick{1};
    const double slowdown = Seconds(std::max(time, kTick)) / Seconds(std::max(job.alone, kTick));
    slowdowns += slowdown;
    squares += slowdown * slowdown;
  }
  if (times_s.empty()) return;
  std::ranges::sort(times_s);
  const auto count = static_cast<double>(times_s.size());
  figures.makespan_s = Seconds(last - first);
  figures.mean_job_s = Seconds(total) / count;
  figures.min_job_s = times_s.front();
  figures.p25_job_s = Percentile(times_s, 25);
  figures.median_job_s = Percentile(times_s, 50);
  figures.p75_job_s = Percentile(times_s, 75);
  figures.p99_job_s = Percentile(times_s, 99);
  figures.max_job_s = times_s.back();
  figures.mean_wait_s = Seconds(waited) / count;
  figures.fairness = slowdowns * slowdowns / (count * squares);
}

void MeasureRoom(const Outcome& outcome, Figures& figures) {
  if (outcome.jobs.empty()) return;
  double total_s = 0;
  double masters = 0;
  double tasks = 0;
  for (const Sample& sample : outcome.samples) {
    const double length_s = Seconds(sample.to - sample.from);
    masters += sample.masters * length_s;
    tasks += sample.tasks * length_s;
    // Nothing is in use before the first job, so only the divisor needs to leave that time out.
    const Duration from = std::clamp(outcome.jobs.front().submitted, sample.from, sample.to);
    total_s += Seconds(sample.to - from);
  }
  if (total_s == 0) return;
  figures.master_room = masters / total_s;
  figures.task_room = tasks / total_s;
  figures.idle_room = std::max(0.0, 1 - (masters + tasks) / total_s);
}

}  // namespace

Figures Figures::Of(const Outcome& outcome) {
  Figures figures;
  figures.finished = std::ranges::count(outcome.jobs, End::kFinished, &JobResult::end);
  figures.refused = std::ranges::count(outcome.jobs, End::kRefused, &JobResult::end);
  figures.failed = std::ranges::count(outcome.jobs, End::kFailed, &JobResult::end);
  figures.unfinished = std::ranges::count(outcome.jobs, End::kUnfinished, &JobResult::end);
  figures.standstills = outcome.jams.size();
  figures.standstills_broken = std::ranges::count_if(outcome.jams, &Jam::broken);
  figures.containers = outcome.containers;
  if (outcome.deadlocked) {
    figures.deadlock_at_s = OnsetSeconds(outcome);
  } else if (figures.unfinished == 0) {
    MeasureJobs(outcome.jobs, figures);
  }
  MeasureRoom(outcome, figures);
  return figures;
}

double OnsetSeconds(const Outcome& deadlocked) {
  const Jam* jam = FinalJam(deadlocked);
  return Seconds(std::min(deadlocked.last_progress, jam != nullptr ? jam->at : Duration::max()));
}

const Jam* FinalJam(const Outcome& outcome) {
  if (!outcome.deadlocked || outcome.jams.empty() || outcome.jams.back().broken) return nullptr;
  return &outcome.jams.back();
}

double Rounded(double figure) { return std::round(figure * 1e4) / 1e4; }

}  // namespace heddle::simulator
