// Rules for the files that a container is given.

#pragma once

#include <string>

#include "common/status.h"

namespace heddle {

// The node puts these in every working folder.
inline constexpr const char* kScriptFile = "launch_container.sh";
inline constexpr const char* kTokensFile = "container_tokens";

// A resource's name must be a path inside the working folder, and neither of those.
Status CheckResourceName(const std::string& name);

// Hadoop decides by the suffix alone what can be unpacked.
bool IsArchiveName(const std::string& path);

}  // namespace heddle
