#pragma once

#include <optional>
#include <string>

namespace heddle::rpc {

struct CommandResult {
  bool succeeded = false;
  std::string output;
};

// Runs a site's command with no input, and waits for it.
CommandResult RunCommand(const std::string& command);

// The same, with nothing if it fails.
std::optional<std::string> OutputOf(const std::string& command);

}  // namespace heddle::rpc
