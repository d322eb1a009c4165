#include "resourcemanager/settings.h"

#include <glog/logging.h>

#include "common/keys.h"
#include "common/text.h"
#include "resourcemanager/store/stored_state.h"
#include "rpc/daemon.h"

namespace heddle::resourcemanager {

Settings::Settings(SettingsReader& reader)
    : cluster(cluster::Settings::Read(reader)),
      access(rpc::AccessPolicy::Read(reader)),
      groups(Groups::Read(reader)),
      topology(Topology::Read(reader)),
      key_periods(TokenAuthority::Periods::Read(reader)),
      client_address(rpc::ReadListenAddress(reader, keys::kClientAddress, keys::kManagerBindHost)),
      master_address(rpc::ReadListenAddress(reader, keys::kMasterAddress, keys::kManagerBindHost)),
      admin_address(rpc::ReadListenAddress(reader, keys::kAdminAddress, keys::kManagerBindHost)),
      grpc_address(rpc::ReadListenAddress(reader, keys::kGrpcAddress, keys::kManagerBindHost)),
      public_grpc_address(rpc::ReadManagerAddress(reader)),
      max_call_bytes(reader.Get(keys::kMaxCallSize)),
      heartbeat_interval(reader.Get(keys::kHeartbeatInterval)) {
  if (reader.Get(keys::kRecovery)) store_folder = StoredState::ReadFolder(reader);
}

void LogRules(const scheduler::Rules& rules) {
  LOG(INFO) << "The " << rules.name << " has its queues from "
            << (rules.file.empty() ? "no file" : rules.file.string()) << ". "
            << Join(rules.notes, " ");
}

}  // namespace heddle::resourcemanager
