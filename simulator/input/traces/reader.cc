#include "simulator/input/traces/reader.h"

#include <algorithm>

namespace heddle::simulator {

Status RecordedStage::Add(const Resources& size, Duration time, int count) {
  if (std::ssize(stage_.durations) + count > kMaxTasksInStage) {
    return Error(Code::kInvalid, "a stage may have at most {} tasks", kMaxTasksInStage);
  }
  if (time < Duration()) return Error(Code::kInvalid, "a task ends before it starts");
  if (time > kMaxTime) return Error(Code::kInvalid, "a task runs for {} ms", time.count());
  mixed_sizes_ = mixed_sizes_ || (!stage_.durations.empty() && size != stage_.size);
  stage_.size = Max(stage_.size, size);
  stage_.durations.insert(stage_.durations.end(), count, time);
  return {};
}

void RecordedStage::MoveTo(Job& job) {
  std::vector<Duration>& times = stage_.durations;
  if (times.empty()) return;
  stage_.count = static_cast<int>(times.size());
  for (const Duration time : times) stage_.mean += time;
  stage_.mean /= stage_.count;
  // A job of many like tasks may be copied many times.
  if (std::ranges::count(times, stage_.mean) == stage_.count) times = std::vector<Duration>();
  job.stages.push_back(std::move(stage_));
}

}  // namespace heddle::simulator
