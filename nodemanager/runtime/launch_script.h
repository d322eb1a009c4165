#pragma once

#include <string>

#include "common/files.h"
#include "common/status.h"
#include "nodemanager/runtime/site_environment.h"
#include "proto/heddle/node.pb.h"

namespace heddle::nodemanager {

// What the node adds to an application's launch.
struct LaunchSetting {
  const SiteEnvironment& site;
  Variables node_variables;  // These replace an application's own.
  fs::path log_folder;
};

// How a launch's script is run. A Hadoop command sends its own output to other files.
struct LaunchStyle {
  const char* shell;
  const char* stdout_name;  // In the log folder.
  const char* stderr_name;
};

LaunchStyle StyleOf(const node::Launch& launch);

// The script that starts a container from its working folder, in an empty environment.
//
// Hadoop writes an application's variables and command between double quotes with no escaping, so
// the command is expanded twice. Frameworks quote for exactly that, and so this does the same. All
// else, including a launch's argv, is quoted to stand as it is.
Result<std::string> LaunchScript(const node::Launch& launch, const LaunchSetting& setting);

}  // namespace heddle::nodemanager
