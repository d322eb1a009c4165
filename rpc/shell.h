#pragma once

#include <optional>
#include <string>

namespace heddle::rpc {

// Runs a site's command with no input, and waits for it. Nothing if it fails.
std::optional<std::string> OutputOf(const std::string& command);

}  // namespace heddle::rpc
