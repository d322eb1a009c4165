#include "resourcemanager/settings.h"

#include <glog/logging.h>

#include "common/keys.h"
#include "common/text.h"

namespace heddle::resourcemanager {

Settings::Settings(SettingsReader& reader)
    : cluster(cluster::Settings::Read(reader)),
      access(rpc::AccessPolicy::Read(reader)),
      groups(Groups::Read(reader)),
      topology(Topology::Read(reader)),
      key_periods(TokenAuthority::Periods::Read(reader)),
      members(Members::Read(reader)),
      store(StoreSettings::Read(reader)),
      max_call_bytes(reader.Get(keys::kMaxCallSize)),
      heartbeat_interval(reader.Get(keys::kHeartbeatInterval)) {}

void LogRules(const scheduler::Rules& rules) {
  LOG(INFO) << "The " << rules.name << " has its queues from "
            << (rules.file.empty() ? "no file" : rules.file.string()) << ". "
            << Join(rules.notes, " ");
}

}  // namespace heddle::resourcemanager
