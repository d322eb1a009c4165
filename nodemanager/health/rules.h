#pragma once

#include <string>
#include <vector>

#include "common/settings_reader.h"
#include "common/time.h"

namespace heddle::nodemanager {

// common/keys.h says what each means.
struct HealthRules {
  struct Script {
    std::string command;  // For a shell.
    Duration interval{};
    Duration timeout{};
  };

  static HealthRules Read(SettingsReader& reader);

  // Why nothing more should be put in `folder`. Empty if it may. It blocks.
  std::string CheckDisk(const fs::path& folder, bool was_good) const;

  bool checks_disks = false;
  Duration disk_interval{};
  double full_percent = 0;
  double usable_percent = 0;
  int64_t min_free_mb = 0;
  double min_good_part = 0;
  std::vector<Script> scripts;
  bool scripts_come_first = false;
};

}  // namespace heddle::nodemanager
