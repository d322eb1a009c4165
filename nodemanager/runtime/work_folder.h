#pragma once

#include <map>
#include <string>

#include "common/files.h"
#include "common/status.h"

namespace heddle::nodemanager {

// Makes a container's working folder, with a link to each localized resource under its name. A name
// that ends in "*" links everything in the resource instead.
Status MakeWorkFolder(const fs::path& folder, const std::map<std::string, fs::path>& resources,
                      const std::string& credentials, const std::string& script);

// Adds such links to a working folder that is in use.
Status LinkResources(const fs::path& folder, const std::map<std::string, fs::path>& resources);

}  // namespace heddle::nodemanager
