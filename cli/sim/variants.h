#pragma once

#include <vector>

#include "cli/sim/command.h"
#include "cluster/settings.h"
#include "common/status.h"
#include "simulator/report/comparison.h"

namespace heddle::cli {

// A variant that is yet to run.
struct Setup {
  simulator::Variant variant;
  cluster::Settings settings;
};

// One for each combination of --policy and --sweep, all with the same resource types. Each warning
// about the settings goes to stderr once. A fault in those that only a daemon needs is let pass.
Result<std::vector<Setup>> ReadSetups(const SimOptions& options);

}  // namespace heddle::cli
