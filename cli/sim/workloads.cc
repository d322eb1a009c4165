#include "cli/sim/workloads.h"

#include <algorithm>

#include "common/key.h"
#include "common/text.h"
#include "simulator/input/input.h"

namespace heddle::cli {
namespace {

using simulator::NodeGroup;

// "8g" or "8g,16". Other types stay as they are.
Status Resize(std::string_view text, std::vector<NodeGroup>& groups) {
  const size_t comma = text.find(',');
  const Result<int64_t> memory_mb = ParseSize(Trim(text.substr(0, comma)), SizeKey::kMb);
  const int64_t given_mb = memory_mb.ok() ? *memory_mb : 0;
  const int64_t vcores = comma == std::string_view::npos
                             ? std::max<int64_t>(given_mb / 1024, 1)
                             : ParseInt(text.substr(comma + 1)).value_or(0);
  if (std::min(given_mb, vcores) < 1 || std::max(given_mb, vcores) > ResourceTypes::kMaxAmount) {
    return Error(Code::kInvalid,
                 "--node-size needs memory and maybe vcores, like 8g or 8g,16, not '{}'", text);
  }
  for (NodeGroup& group : groups) {
    group.capacity[0] = given_mb;
    group.capacity[1] = vcores;
  }
  return {};
}

}  // namespace

Result<simulator::Workload> LoadWorkload(const SimOptions& options, const ResourceTypes& types,
                                         uint64_t seed, std::vector<std::string>& warnings) {
  ASSIGN_OR_RETURN(simulator::Workload workload,
                   simulator::ReadWorkload(options.files, types, seed, warnings));
  if (workload.jobs.empty()) return Error(Code::kInvalid, "{} has no jobs", workload.name);
  if (options.nodes > 0) {
    if (workload.nodes.size() > 1) {
      warnings.emplace_back("--nodes makes all nodes like the workload's first");
    }
    workload.nodes.resize(1);
    workload.nodes[0].count = options.nodes;
    const auto is_gone = [&](const auto& outage) { return outage.node >= options.nodes; };
    if (std::erase_if(workload.outages, is_gone) > 0) {
      warnings.emplace_back("The outages of nodes beyond --nodes are left out");
    }
  }
  if (CountNodes(workload) == 0) {
    return Error(Code::kInvalid,
                 "{} names no nodes. Say how many there are, as in: --nodes 100 --node-size 8g,8",
                 workload.name);
  }
  if (!options.node_size.empty()) RETURN_IF_ERROR(Resize(options.node_size, workload.nodes));
  return workload;
}

int64_t CountNodes(const simulator::Workload& workload) {
  int64_t count = 0;
  for (const NodeGroup& group : workload.nodes) count += group.count;
  return count;
}

}  // namespace heddle::cli
