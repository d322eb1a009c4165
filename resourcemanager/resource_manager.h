#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "common/config.h"
#include "common/settings_reader.h"
#include "common/status.h"

namespace heddle::resourcemanager {

inline constexpr std::array<std::string_view, 3> kSiteFiles = {"core-site.xml", "yarn-site.xml",
                                                               "resource-types.xml"};

// The scheduler as the settings make it, in words.
struct Outline {
  struct Queue {
    std::string path;
    bool is_leaf = false;
    std::string summary;  // Its share and limits, on one line.
  };

  std::string scheduler;           // "FairScheduler".
  std::vector<Queue> queues;       // Parents before their children, in the order of the file.
  std::vector<std::string> notes;  // Such as what limits AMs.
};

// Reads every setting as start-up and refresh do. Faults go to `reader`.
Outline Check(SettingsReader& reader);

// Runs the daemon on this thread until SIGTERM or SIGINT. SIGHUP refreshes the queues. Once it
// serves or stands by, `on_ready` gets its three addresses as "key=host:port", with spaces between.
//
// Call it once in a process. A leader that is deposed returns kStandby, and the caller must then
// execute the program afresh: that is the one sure way to drop all that it knew and held.
Status Run(const Config& config, const std::function<void(const std::string&)>& on_ready);

}  // namespace heddle::resourcemanager
