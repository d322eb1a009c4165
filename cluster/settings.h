#pragma once

#include <memory>

#include "cluster/records.h"
#include "common/resource_types.h"
#include "common/settings_reader.h"
#include "common/time.h"
#include "scheduler/policy.h"

namespace heddle::cluster {

struct AccessSettings {
  bool enabled = false;
  scheduler::AccessList administrators;
  std::string daemon_user;  // Is an administrator too.
};

// common/keys.h says what each means.
struct Settings {
  static Settings Read(SettingsReader& reader);

  ResourceTypes types;
  // These two are as they were at start. A refresh puts others in force.
  std::shared_ptr<const scheduler::Policy> policy;
  AccessSettings access;
  scheduler::NodeChoice node_choice = scheduler::NodeChoice::kSpread;
  bool labels_enabled = false;
  std::vector<Label> labels;
  std::string master_label;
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
