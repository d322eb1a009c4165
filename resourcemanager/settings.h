#pragma once

#include "cluster/settings.h"
#include "resourcemanager/groups.h"
#include "resourcemanager/ha/members.h"
#include "resourcemanager/racks.h"
#include "resourcemanager/store/settings.h"
#include "resourcemanager/token_authority.h"
#include "rpc/security/access_policy.h"

namespace heddle::resourcemanager {

// All that the daemon reads. Start-up, refresh and `heddle config check` each make one.
struct Settings {
  explicit Settings(SettingsReader& reader);

  cluster::Settings cluster;
  rpc::AccessPolicy access;
  Groups groups;
  Topology topology;
  TokenAuthority::Periods key_periods;
  Members members;
  StoreSettings store;
  size_t max_call_bytes;
  Duration heartbeat_interval;
};

// Says which scheduler runs, from which file, and what limits AMs.
void LogRules(const scheduler::Rules& rules);

}  // namespace heddle::resourcemanager
