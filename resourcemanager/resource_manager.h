#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "common/config.h"
#include "common/status.h"

namespace heddle::resourcemanager {

inline constexpr std::array<std::string_view, 3> kSiteFiles = {"core-site.xml", "yarn-site.xml",
                                                               "resource-types.xml"};

// Runs the daemon on this thread until SIGTERM or SIGINT. Once it serves, `on_ready` gets its three
// addresses as "key=host:port", with spaces between. Call it once in a process.
Status Run(const Config& config, const std::function<void(const std::string&)>& on_ready);

}  // namespace heddle::resourcemanager
