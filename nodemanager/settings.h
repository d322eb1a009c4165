#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/resource_types.h"
#include "common/settings_reader.h"
#include "common/time.h"
#include "nodemanager/health/rules.h"
#include "nodemanager/localizer/source.h"
#include "nodemanager/logs/aggregated.h"
#include "nodemanager/runtime/keeper.h"
#include "nodemanager/runtime/site_environment.h"
#include "nodemanager/users/accounts.h"
#include "rpc/net/socket.h"
#include "rpc/security/access_policy.h"

namespace heddle::nodemanager {

inline constexpr const char* kShuffleService = "mapreduce_shuffle";
inline constexpr const char* kStateFolderName = "heddle-node";

// common/keys.h says what each means.
struct Settings {
  static Settings Read(SettingsReader& reader);

  rpc::AccessPolicy access;
  std::vector<Address> managers;
  std::string manager_hint;  // Where a lone address came from, for when nothing answers there.
  std::string host;          // As others know it.
  rpc::ListenAddress listen;
  rpc::ListenAddress web;
  fs::path audit_file;
  AccountRules accounts;
  HealthRules health;
  size_t max_call_bytes = 0;

  ResourceTypes types;
  Resources capacity;
  std::string label;

  std::vector<fs::path> local_folders;
  std::vector<fs::path> log_folders;
  Duration log_retention{};
  std::optional<Aggregation> aggregation;
  std::optional<int64_t> max_log_bytes;
  Duration log_watch_interval{};
  std::optional<Duration> delete_delay;  // Nothing means never.

  int64_t cache_bytes = 0;
  int64_t max_unpacked_bytes = 0;
  int fetch_threads = 0;
  SourceSettings sources;

  SiteEnvironment environment;
  KeeperLimits keeper_limits;  // With no control group yet.
  bool uses_cgroups = false;

  fs::path state_folder;
  bool recovers = false;
  bool is_supervised = false;  // Only if it recovers.

  std::optional<rpc::ListenAddress> shuffle;
  bool shuffle_keep_alive = false;
};

}  // namespace heddle::nodemanager
