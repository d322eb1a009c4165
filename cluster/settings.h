#pragma once

#include <map>
#include <memory>

#include "admission/policies.h"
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

using StartDeadlines = std::map<std::string, Duration, std::less<>>;  // By the queue's path.

// "60s", or a number of seconds.
Result<Duration> ParseStartWithin(std::string_view text);

// common/keys.h and scheduler/keys.h say what each means.
struct Settings {
  static Settings Read(SettingsReader& reader);

  ResourceTypes types;
  // These three are as they were at start. A refresh puts others in force.
  std::shared_ptr<const scheduler::Policy> policy;
  AccessSettings access;
  StartDeadlines start_deadlines;
  admission::Policy admission;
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
  Duration report_wait{};
  Duration gang_timeout{};
  int gang_retries = 0;
  Duration suspect_after{};
  bool requeue_working = false;
};

}  // namespace heddle::cluster
