#pragma once

#include "cluster/settings.h"
#include "resourcemanager/access/rules.h"
#include "resourcemanager/ha/members.h"
#include "resourcemanager/nodes/node_files.h"
#include "resourcemanager/nodes/racks.h"
#include "resourcemanager/store/settings.h"
#include "resourcemanager/token_authority.h"
#include "rpc/security/access_policy.h"

namespace heddle::resourcemanager {

// All that the daemon reads. Start-up, refresh and `heddle config check` each make one.
struct Settings {
  static constexpr int kUsualProxyPort = 9099;

  explicit Settings(SettingsReader& reader);

  cluster::Settings cluster;
  AccessRules access;
  fs::path audit_file;
  NodeFiles node_files;
  Topology topology;
  TokenAuthority::Periods key_periods;
  Members members;
  StoreSettings store;
  size_t max_call_bytes;
  Duration heartbeat_interval;
  bool aggregates_logs;
  int proxy_port;
  std::optional<Address> outer_proxy;
};

// Says which scheduler runs, from which file, and what limits AMs.
void LogRules(const scheduler::Rules& rules);

}  // namespace heddle::resourcemanager
