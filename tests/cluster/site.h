#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/settings.h"
#include "support/support.h"

namespace heddle::cluster {

// A configuration folder, in short.
struct Site {
  struct Reading {
    // Expects that there was no fault.
    const Settings& Get() const;

    Settings settings;
    Status status;
    std::vector<std::string> warnings;
  };

  Reading Read() const;

  SettingsMap settings;
  std::optional<std::string> allocations;  // What fair-scheduler.xml has in its outer element.
};

// Nothing expires for a day, and a job that names no queue goes to root.default.
Site Fair(const std::string& allocations = "", SettingsMap settings = {});

// The keys of `queues` lack "yarn.scheduler.capacity.".
Site Capacity(const SettingsMap& queues = {}, SettingsMap settings = {});

}  // namespace heddle::cluster
