#pragma once

#include <functional>

#include "proto/hadoop/ha_protocol.pb.h"
#include "resourcemanager/ha/election.h"
#include "rpc/ipc/server.h"

namespace heddle::resourcemanager {

// Hadoop's HAServiceProtocol, which a standby serves too.
class HaProtocol {
 public:
  static constexpr const char* kName = "org.apache.hadoop.ha.HAServiceProtocol";

  using CheckAdministrator = std::function<Status(const rpc::Caller&)>;

  HaProtocol(Election& election, bool fails_over, CheckAdministrator check, rpc::IpcServer& server);

 private:
  using Caller = const rpc::IpcCaller&;
  using Reply = rpc::Reply;

  void GetStatus(Caller, const hadoop::GetServiceStatusRequest&, Reply reply);
  void CheckHealth(Caller, const hadoop::MonitorHealthRequest&, Reply reply);
  void Activate(Caller caller, const hadoop::TransitionToActiveRequest& request, Reply reply);
  void Deactivate(Caller caller, const hadoop::TransitionToStandbyRequest& request, Reply reply);
  Status CheckOrder(Caller caller, const hadoop::HAStateChangeRequestInfo& order) const;

  Election& election_;
  bool fails_over_;
  CheckAdministrator check_administrator_;
};

}  // namespace heddle::resourcemanager
