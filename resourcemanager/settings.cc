#include "resourcemanager/settings.h"

#include <glog/logging.h>

#include "common/keys.h"
#include "common/text.h"
#include "rpc/daemon.h"

namespace heddle::resourcemanager {

Settings::Settings(SettingsReader& reader)
    : cluster(cluster::Settings::Read(reader)),
      access(AccessRules::Read(reader)),
      audit_file(rpc::ReadAuditFile(reader)),
      node_files(NodeFiles::Read(reader)),
      topology(Topology::Read(reader)),
      key_periods(TokenAuthority::Periods::Read(reader)),
      members(Members::Read(reader)),
      store(StoreSettings::Read(reader)),
      max_call_bytes(reader.Get(keys::kMaxCallSize)),
      heartbeat_interval(reader.Get(keys::kHeartbeatInterval)),
      aggregates_logs(reader.Get(keys::kAggregation)),
      proxy_port(reader.Get(keys::kProxyPort)) {
  if (const std::string text = reader.Get(keys::kOuterProxy); !text.empty()) {
    outer_proxy = reader.Check(keys::kOuterProxy.name, Address::Parse(text, kUsualProxyPort));
  }
}

void LogRules(const scheduler::Rules& rules) {
  LOG(INFO) << "The " << rules.name << " has its queues from "
            << (rules.file.empty() ? "no file" : rules.file.string()) << ". "
            << Join(rules.notes, " ");
}

}  // namespace heddle::resourcemanager
