// What the simulator runs: some nodes, and the jobs that come to them. Times count from its start.

#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "common/resources.h"
#include "common/time.h"

namespace heddle::simulator {

// Like tasks of one job.
struct Stage {
  Resources size{1024, 1};
  int count = 1;
  Duration mean{};    // Of one task's run time.
  double spread = 0;  // The run times' standard deviation, as a part of the mean. Log-normal.
  std::vector<Duration> durations;  // If not empty, those of all `count` tasks, from a trace.
};

struct Job {
  enum class Model {
    // Each task has a container of its own. A stage's tasks may start once `slow_start` of the
    // stage before have ended, but they only do their work when all of those have.
    kMapReduce,
    // The stages run in turn, one task at a time in each of up to `executors` containers, which
    // have the first stage's size. With `dynamic`, they are asked for and given back as needed.
    kSpark,
    // Its one stage's tasks do their work only while all of them run.
    kGang,
    // It has no stage. It submits `children` at once, and ends when they have.
    kLauncher,
  };

  std::string name;  // Jobs whose names differ only in digits count as runs of one job.
  std::string user = "user";
  std::string queue;  // Empty: wherever the scheduler's rules put it.
  std::string label;
  int priority = 0;
  int max_attempts = 0;  // 0: the cluster's default.
  Duration submit_at{};  // Ignored for a child.
  std::optional<Duration> start_within;

  Model model = Model::kMapReduce;
  Resources master{1024, 1};
  Duration startup = std::chrono::seconds(3);  // From the AM's launch to its first ask.
  Duration poll = std::chrono::seconds(1);     // Between its allocate calls.
  Duration launch{};                           // From its hearing of a grant to a running task.
  Duration wind_down{};                        // From its last task's end to its own exit.
  std::vector<Stage> stages;

  double slow_start = 0.05;
  int executors = 2;
  bool dynamic = false;
  bool declared = true;  // A gang or a launcher says in its tags that it is one.
  std::vector<Job> children;
};

struct NodeGroup {
  int count = 1;
  Resources capacity{8192, 8};
  std::string label;
  std::string rack = "/default-rack";
};

// A node fails, and takes its containers with it.
struct Outage {
  int node = 0;  // Counted from 0, through all the groups.
  Duration at{};
  std::optional<Duration> lasts;  // Unset: for good.
};

struct Workload {
  std::string name;
  std::vector<NodeGroup> nodes;
  std::vector<Job> jobs;  // In any order.
  std::vector<Outage> outages;
};

}  // namespace heddle::simulator
