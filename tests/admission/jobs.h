// Small simulated workloads, in few words.

#pragma once

#include <vector>

#include "cluster/site.h"
#include "simulator/simulation.h"

namespace heddle {

// Its AM takes a second to start.
simulator::Job MapReduce(const Resources& master, std::vector<simulator::Stage> stages);
simulator::Job As(simulator::Job::Model model, simulator::Job job);
simulator::Job Launcher(const Resources& master, std::vector<simulator::Job> children,
                        bool declared);
// Copies of `job`, one each `gap`.
std::vector<simulator::Job> Stream(simulator::Job job, int count, Duration gap);

struct Replay {
  simulator::Outcome outcome;
  int64_t most_masters = 0;
  int64_t most_launchers = 0;
};

// It checks every invariant on the way.
Replay Play(const cluster::Site& site, std::vector<simulator::NodeGroup> nodes,
            std::vector<simulator::Job> jobs, std::vector<simulator::Outage> outages = {});

MATCHER(Finished, "") {
  *result_listener << arg.why;
  return arg.end == simulator::JobResult::End::kFinished;
}

}  // namespace heddle
