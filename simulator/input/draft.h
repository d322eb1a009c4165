#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/resource_types.h"
#include "common/status.h"
#include "simulator/workload.h"

namespace heddle::simulator {

// The whole Google trace has about 670,000 jobs, 25 million tasks and 12,500 machines.
inline constexpr int kMaxJobs = 1'000'000;
inline constexpr int kMaxTasks = 100'000'000;
inline constexpr int kMaxTasksInStage = 10'000'000;
inline constexpr int kMaxMibOfJobs = 2048;
inline constexpr int kMaxNodes = 100'000;

// What was read with a doubt. One that many rows share is told once, and only the first few are.
class Doubts {
 public:
  void Add(std::string_view where, const std::string& what);
  std::vector<std::string> Lines() const;

 private:
  struct Seen {
    std::string first;
    int64_t times = 0;
  };
  std::map<std::string, Seen> seen_;
};

// What every reader is given.
struct Context {
  const ResourceTypes& types;
  uint64_t seed;
  Doubts& doubts;
};

// A workload as it is read. It refuses to grow past the limits, and the caller says where.
class Draft {
 public:
  Status AddJob(Job job);
  Status AddNodes(NodeGroup group);

  // Counts a job that is to be a child of another.
  Status Count(const Job& job);

  int nodes() const { return nodes_; }

  Workload workload;
  std::vector<NodeGroup> default_nodes;     // They stand in if no file gives any others.
  std::vector<std::string> outage_sources;  // The file and line of each of workload.outages.

 private:
  int jobs_ = 0;
  int64_t tasks_ = 0;
  size_t bytes_ = 0;
  int nodes_ = 0;
};

}  // namespace heddle::simulator
