#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "simulator/workload.h"

namespace heddle::simulator {

struct JobResult {
  enum class End { kFinished, kRefused, kFailed, kUnfinished };

  std::string name;
  std::string user;
  std::string queue;
  End end = End::kUnfinished;
  std::string why;  // Unless it finished: the refusal, the failure, or what it waits for.
  Duration submitted{};
  std::optional<Duration> started;  // When its first AM was launched.
  std::optional<Duration> ended;
  Duration alone{};  // About what it would take with unlimited room.
  int attempts = 0;
};

// Means over a stretch of time. The parts are of all nodes' memory, or of the type of which a
// larger part is in use. What they leave of 1 is idle.
struct Sample {
  Duration from{};
  Duration to{};
  double masters = 0;
  double tasks = 0;
  double waiting_jobs = 0;  // Those with no AM.
};

// As the ResourceManager found it.
struct Jam {
  Duration at{};
  std::string text;
  bool broken = false;  // An application was requeued.
};

struct Outcome {
  std::vector<JobResult> jobs;  // In the order of submission, children too.
  std::vector<Sample> samples;  // At most 512, end to end.
  std::vector<Jam> jams;
  Duration last_progress{};  // When a task or a job last started or ended.
  bool deadlocked = false;   // Jobs are left, and none of them will ever move.
  int64_t containers = 0;
};

struct Hooks {
  // Hears now and then what part of the jobs have ended.
  std::function<void(double)> progress;
  // Sees the cluster each time that it has settled.
  std::function<void(const cluster::Cluster&)> inspect;
};

// Runs `workload` through the ResourceManager's own core, on a virtual clock. The same arguments
// give the same outcome. `seed` decides tasks' run times, whatever the order in which they run.
// Fails if a node cannot join.
Result<Outcome> Simulate(const cluster::Settings& settings, const Workload& workload, uint64_t seed,
                         const Hooks& hooks = {});

}  // namespace heddle::simulator
