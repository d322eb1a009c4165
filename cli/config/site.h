#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/config/commands.h"
#include "common/audit/audit.h"
#include "common/settings_reader.h"
#include "resourcemanager/resource_manager.h"

namespace heddle::cli {

// A configuration folder, as both daemons would read it. What both would say is said once.
struct Site {
  // Fails only for a bad -D.
  static Result<Site> Read(const ConfigOptions& options);

  SettingsReader manager;
  SettingsReader node;
  std::optional<resourcemanager::Outline> outline;  // Nothing if the ResourceManager has a fault.
  std::vector<audit::Finding> findings;
  std::vector<std::string> errors;
  std::vector<std::string> warnings;  // Those of the findings come last.
};

}  // namespace heddle::cli
