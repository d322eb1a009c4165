// heddle local

#pragma once

#include <string>
#include <vector>

#include "common/status.h"

namespace heddle::cli {

struct LocalOptions {
  std::string folder;  // Empty for the default.
  int nodes = 2;
  std::vector<std::string> overrides;  // "key=value", for every daemon.
  std::vector<std::string> command;
};

// Runs a ResourceManager and NodeManagers as child processes, until it is told to stop or, if there
// is a command, until that ends. Returns the status to exit with.
Result<int> RunLocalCluster(const LocalOptions& options);

}  // namespace heddle::cli
