#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "common/time.h"

namespace heddle::rpc {

struct CommandResult {
  bool succeeded = false;
  bool timed_out = false;
  std::string output;  // Its first MiB.
};

// Runs a site's command with no input, and waits for it. At `timeout` or `stop`, its process group
// is killed.
CommandResult RunCommand(const std::string& command, Duration timeout = std::chrono::days(1),
                         const std::stop_token& stop = {});

}  // namespace heddle::rpc
