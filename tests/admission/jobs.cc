#include "admission/jobs.h"

#include <algorithm>

#include "cluster/invariants.h"

namespace heddle {

using simulator::Job;

Job MapReduce(const Resources& master, std::vector<simulator::Stage> stages) {
  return {.master = master, .startup = std::chrono::seconds(1), .stages = std::move(stages)};
}

Job As(Job::Model model, Job job) {
  job.model = model;
  return job;
}

Job Launcher(const Resources& master, std::vector<Job> children, bool declared) {
  Job job = As(Job::Model::kLauncher, MapReduce(master, {}));
  job.children = std::move(children);
  job.declared = declared;
  return job;
}

std::vector<Job> Stream(Job job, int count, Duration gap) {
  std::vector<Job> jobs;
  for (; std::ssize(jobs) < count; job.submit_at += gap) jobs.push_back(job);
  return jobs;
}

Replay Play(const cluster::Site& site, std::vector<simulator::NodeGroup> nodes,
            std::vector<Job> jobs, std::vector<simulator::Outage> outages) {
  Replay replay;
  int64_t grants_checked = 0;
  const auto inspect = [&](const cluster::Cluster& cluster) {
    if (testing::Test::HasFailure()) return;
    EXPECT_THAT(BrokenInvariants(cluster.state(), grants_checked), testing::IsEmpty());
    int64_t masters = 0;
    int64_t launchers = 0;
    for (const auto& [sequence, app] : cluster.state().scheduler.apps()) {
      if (app.MasterSeat() == nullptr) continue;
      ++masters;
      launchers += app.is_launcher() ? 1 : 0;
    }
    replay.most_masters = std::max(replay.most_masters, masters);
    replay.most_launchers = std::max(replay.most_launchers, launchers);
  };
  Result<simulator::Outcome> outcome = simulator::Simulate(
      site.Read().Get(), {"", std::move(nodes), std::move(jobs), std::move(outages)}, 1,
      {.inspect = inspect});
  EXPECT_OK(outcome);
  if (outcome.ok()) replay.outcome = std::move(*outcome);
  return replay;
}

}  // namespace heddle
