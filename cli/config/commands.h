// heddle config [check|reference]

#pragma once

#include <string>
#include <vector>

#include "common/files.h"
#include "common/status.h"

namespace heddle::cli {

struct ConfigOptions {
  fs::path folder;
  std::vector<std::string> overrides;  // "key=value".
  bool json = false;
  std::vector<std::string> keys;  // For ShowConfig(). None means all.
};

// Both give the exit status, which is 1 if either daemon would refuse to start.
Result<int> CheckConfig(const ConfigOptions& options);
Result<int> ShowConfig(const ConfigOptions& options);

// The text of docs/settings.md.
std::string SettingsReference();

}  // namespace heddle::cli
