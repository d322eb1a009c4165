#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/sim/command.h"
#include "common/resource_types.h"
#include "common/status.h"
#include "simulator/workload.h"

namespace heddle::cli {

// The files' workload for one seed, on the nodes that --nodes and --node-size make of its own.
// Fails if it then has no nodes or no jobs.
Result<simulator::Workload> LoadWorkload(const SimOptions& options, const ResourceTypes& types,
                                         uint64_t seed, std::vector<std::string>& warnings);

// The number of nodes.
int64_t CountNodes(const simulator::Workload& workload);

}  // namespace heddle::cli
