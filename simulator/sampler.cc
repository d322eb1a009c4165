#include "simulator/sampler.h"

namespace heddle::simulator {
namespace {

constexpr int kMaxSamples = 512;

void Add(Sample& sum, const Sample& more, double factor) {
  sum.masters += more.masters * factor;
  sum.tasks += more.tasks * factor;
  sum.waiting_jobs += more.waiting_jobs * factor;
}

Sample Measure(const scheduler::Scheduler& scheduler) {
  Resources capacity;
  Resources used;
  Resources masters;
  for (const auto& seat : scheduler.queues().root().seats) {
    if (seat->pool->index != scheduler::Pool::kBorrowed) capacity += seat->pool->capacity;
    used += seat->used();
    masters += seat->masters;
  }
  Sample most;
  for (int type = 0; type < Resources::kMaxTypes; ++type) {
    if (capacity[type] == 0 || (type == 1 && !scheduler.sizing().counts_vcores)) continue;
    const auto whole = static_cast<double>(capacity[type]);
    if (static_cast<double>(used[type]) / whole <= most.masters + most.tasks) continue;
    most = {.masters = static_cast<double>(masters[type]) / whole,
            .tasks = static_cast<double>(used[type] - masters[type]) / whole};
  }
  return most;
}

}  // namespace

void Sampler::Record(Duration until, const scheduler::Scheduler& scheduler, int waiting_jobs) {
  if (until <= recorded_) return;
  for (; until > width_ * kMaxSamples; width_ *= 2) {
    std::vector<Sample> pairs((sums_.size() + 1) / 2);
    for (size_t i = 0; i < sums_.size(); ++i) Add(pairs[i / 2], sums_[i], 1);
    sums_ = std::move(pairs);
  }
  Sample now = Measure(scheduler);
  now.waiting_jobs = waiting_jobs;
  while (recorded_ < until) {
    const int64_t index = recorded_ / width_;
    const Duration end = std::min(until, width_ * (index + 1));
    sums_.resize(index + 1);
    Add(sums_.back(), now, static_cast<double>((end - recorded_).count()));
    recorded_ = end;
  }
}

std::vector<Sample> Sampler::Samples() const {
  std::vector<Sample> samples;
  for (Duration from{}; from < recorded_; from += width_) {
    Sample& sample = samples.emplace_back(Sample{from, std::min(from + width_, recorded_)});
    Add(sample, sums_[from / width_], 1 / static_cast<double>((sample.to - from).count()));
  }
  return samples;
}

}  // namespace heddle::simulator
