#pragma once

#include <vector>

#include "cli/sim/command.h"
#include "cli/sim/variants.h"
#include "common/status.h"
#include "simulator/report/comparison.h"

namespace heddle::cli {

// Runs each setup with each seed, on several threads. Neither the result nor the choice among
// failures depends on their number. Only the workloads of the runs under way are in memory.
Result<simulator::Comparison> RunAll(const std::vector<Setup>& setups, const SimOptions& options);

}  // namespace heddle::cli
