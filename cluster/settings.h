#pragma once

#include <memory>

#include "common/resource_types.h"
#include "common/settings_reader.h"
#include "common/time.h"
#include "scheduler/policy.h"
#include "scheduler/sizing.h"

namespace heddle::cluster {

// common/keys.h says what each means.
struct Settings {
  static Settings Read(SettingsReader& reader);

  ResourceTypes types;
  std::shared_ptr<const scheduler::Policy> policy;
  scheduler::Sizing sizing;
  int max_priority = 0;
  int default_max_attempts = 0;
  int global_max_attempts = 0;
  int max_active_applications = 0;
  int max_completed_applications = 0;
  Duration master_expiry{};
  Duration node_expiry{};
  Duration grant_expiry{};
};

}  // namespace heddle::cluster
