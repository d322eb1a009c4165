// `heddle sim`. It reads files and writes files: it connects to nothing, and runs no script.

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "common/status.h"

namespace heddle::cli {

// The command line's, where the help says what each means. Empty or 0 is "not given".
struct SimOptions {
  std::vector<std::filesystem::path> files;
  std::string conf;
  std::vector<std::string> overrides;
  std::vector<std::string> policies;
  std::vector<std::string> sweeps;
  int seeds = 1;
  uint32_t first_seed = 1;
  int nodes = 0;
  std::string node_size;
  int threads = 0;
  bool json = false;
  bool csv = false;
  std::filesystem::path html;
  std::filesystem::path jobs_csv;
};

// A deadlock is a result, and no failure.
Status RunSimulations(const SimOptions& options);

}  // namespace heddle::cli
