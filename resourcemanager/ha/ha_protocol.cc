#include "resourcemanager/ha/ha_protocol.h"

#include "common/keys.h"

namespace heddle::resourcemanager {

HaProtocol::HaProtocol(Election& election, bool fails_over, CheckAdministrator check,
                       rpc::IpcServer& server)
    : election_(election), fails_over_(fails_over), check_administrator_(std::move(check)) {
  server.Serve("getServiceStatus", this, &HaProtocol::GetStatus);
  server.Serve("monitorHealth", this, &HaProtocol::CheckHealth);
  server.Serve("transitionToActive", this, &HaProtocol::Activate);
  server.Serve("transitionToStandby", this, &HaProtocol::Deactivate);
}

void HaProtocol::GetStatus(Caller, const hadoop::GetServiceStatusRequest&, Reply reply) {
  hadoop::GetServiceStatusResponse response;
  response.set_state(election_.IsLeader() ? hadoop::ACTIVE : hadoop::STANDBY);
  const Status obstacle = election_.obstacle();
  response.set_ready_to_become_active(obstacle.ok());
  if (!obstacle.ok()) response.set_not_ready_reason(obstacle.message());
  reply(response);
}

void HaProtocol::CheckHealth(Caller, const hadoop::MonitorHealthRequest&, Reply reply) {
  const Status obstacle = election_.obstacle();
  obstacle.ok() ? reply(hadoop::MonitorHealthResponse())
                : reply(Status(Code::kFailed, obstacle.message()));
}

Status HaProtocol::CheckOrder(Caller caller, const hadoop::HAStateChangeRequestInfo& order) const {
  if (const Status right = check_administrator_(caller); !right.ok()) {
    return {Code::kDenied, right.message()};
  }
  if (!fails_over_ || order.req_source() == hadoop::REQUEST_BY_USER_FORCED) return {};
  return Error(Code::kDenied, "Manual failover needs --forcemanual, as {} is true",
               keys::kAutomaticFailover.name);
}

void HaProtocol::Activate(Caller caller, const hadoop::TransitionToActiveRequest& request,
                          Reply reply) {
  if (const Status status = CheckOrder(caller, request.req_info()); !status.ok())
    return reply(status);
  election_.Seize([reply = std::move(reply)](const Status& status) mutable {
    status.ok() ? reply(hadoop::TransitionToActiveResponse())
                : reply(Status(Code::kFailed, status.message()));
  });
}

void HaProtocol::Deactivate(Caller caller, const hadoop::TransitionToStandbyRequest& request,
                            Reply reply) {
  if (const Status status = CheckOrder(caller, request.req_info()); !status.ok())
    return reply(status);
  election_.Resign(caller.user + " has told it to");
  reply(hadoop::TransitionToStandbyResponse());
}

}  // namespace heddle::resourcemanager
