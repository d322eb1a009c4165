#pragma once

#include <vector>

#include "scheduler/scheduler.h"
#include "simulator/simulation.h"

namespace heddle::simulator {

// Keeps a bounded record of how a cluster was used, however long the run turns out to be.
class Sampler {
 public:
  // Since the last call, things have stood as they do now.
  void Record(Duration until, const scheduler::Scheduler& scheduler, int waiting_jobs);

  std::vector<Sample> Samples() const;

 private:
  Duration width_{100};
  Duration recorded_{};
  std::vector<Sample> sums_;  // Each figure is multiplied by the milliseconds for which it held.
};

}  // namespace heddle::simulator
