#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "common/config.h"
#include "common/status.h"

namespace heddle::nodemanager {

inline constexpr std::array<std::string_view, 5> kSiteFiles = {
    "core-site.xml", "mapred-site.xml", "yarn-site.xml", "resource-types.xml",
    "node-resources.xml"};

// Runs the daemon on this thread until SIGTERM or SIGINT, which also stop its containers unless the
// site has it supervised. When it first joins a ResourceManager, `on_ready` gets its id. Call it
// once, before there are threads.
Status Run(const Config& config, const std::function<void(const std::string&)>& on_ready);

// Stops the containers of a daemon that has died and will not be back. It had the one local folder.
void StopOrphans(const fs::path& local_folder);

}  // namespace heddle::nodemanager
