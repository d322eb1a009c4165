#include "cluster/settings.h"

#include "common/keys.h"

namespace heddle::cluster {

Settings Settings::Read(SettingsReader& reader) {
  Settings settings{
      .types = ResourceTypes::Read(reader),
      .max_priority = reader.Get(keys::kMaxPriority),
      .default_max_attempts = reader.Get(keys::kMaxAttempts),
      .global_max_attempts = reader.Get(keys::kGlobalMaxAttempts),
      .max_active_applications = reader.Get(keys::kMaxActiveApplications),
      .max_completed_applications = reader.Get(keys::kMaxCompletedApplications),
      .master_expiry = reader.Get(keys::kMasterExpiry),
      .node_expiry = reader.Get(keys::kNodeExpiry),
      .grant_expiry = reader.Get(keys::kGrantExpiry),
  };
  settings.policy = scheduler::ReadPolicy(reader, settings.types);
  settings.sizing = scheduler::Sizing::Read(reader, settings.types, *settings.policy);
  return settings;
}

}  // namespace heddle::cluster
