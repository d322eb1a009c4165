#include "simulator/input/draft.h"

namespace heddle::simulator {
namespace {

constexpr size_t kMaxDoubts = 20;

Status TooMany(int limit, std::string_view things) {
  return Error(Code::kInvalid, "a workload may have at most {} {}", limit, things);
}

}  // namespace

void Doubts::Add(std::string_view where, const std::string& what) {
  if (seen_.size() >= kMaxDoubts && !seen_.contains(what)) return;
  Seen& seen = seen_[what];
  if (seen.times++ == 0) seen.first = where;
}

std::vector<std::string> Doubts::Lines() const {
  std::vector<std::string> lines;
  for (const auto& [what, seen] : seen_) {
    lines.push_back(fmt::format("{}: {}", seen.first, what) +
                    (seen.times > 1 ? fmt::format(" (and {} more)", seen.times - 1) : ""));
  }
  return lines;
}

Status Draft::Count(const Job& job) {
  bytes_ += sizeof(job) + job.name.size() + job.user.size() + job.queue.size() + job.label.size();
  for (const Stage& stage : job.stages) {
    tasks_ += stage.count;
    bytes_ += sizeof(stage) + stage.durations.size() * sizeof(Duration);
  }
  if (bytes_ >> 20 >= kMaxMibOfJobs) return TooMany(kMaxMibOfJobs, "MiB of jobs");
  if (++jobs_ > kMaxJobs) return TooMany(kMaxJobs, "jobs");
  if (tasks_ > kMaxTasks) return TooMany(kMaxTasks, "tasks");
  return {};
}

Status Draft::AddJob(Job job) {
  RETURN_IF_ERROR(Count(job));
  workload.jobs.push_back(std::move(job));
  return {};
}

Status Draft::AddNodes(NodeGroup group) {
  nodes_ += group.count;
  if (nodes_ > kMaxNodes) return TooMany(kMaxNodes, "nodes");
  if (!group.rack.starts_with('/')) group.rack.insert(0, "/");
  workload.nodes.push_back(std::move(group));
  return {};
}

}  // namespace heddle::simulator
