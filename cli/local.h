// heddle local

#pragma once

#include <string>
#include <vector>

#include "common/status.h"

namespace heddle::cli {

struct LocalOptions {
  std::string folder;  // Empty for the default.
  int nodes = 2;
  bool ha = false;
  std::vector<std::string> overrides;  // "key=value", for every daemon.
  std::vector<std::string> command;
};

// Runs the daemons as child processes, until it is told to stop or, if there
// is a command, until that ends. Returns the status to exit with.
Result<int> RunLocalCluster(const LocalOptions& options);

}  // namespace heddle::cli
