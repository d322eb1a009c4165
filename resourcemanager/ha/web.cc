#include "resourcemanager/ha/web.h"

#include "rpc/http/monitoring.h"

namespace heddle::resourcemanager {
namespace {

rpc::HttpResponse Describe(Election* election, Time started) {
  const bool is_elected = election != nullptr;
  return rpc::Respond(
      {{"clusterInfo",
        rpc::Object(
            {{"id", EpochMs(started)},
             {"startedOn", EpochMs(started)},
             {"state", "STARTED"},
             {"haState", !is_elected || election->IsLeader() ? "ACTIVE" : "STANDBY"},
             {"resourceManagerVersion", rpc::kHadoopVersion},
             {"resourceManagerBuildVersion", rpc::BuildVersion()},
             {"hadoopVersion", rpc::kHadoopVersion},
             {"hadoopBuildVersion", rpc::BuildVersion()},
             {"rmStateStoreName",
              rpc::When(is_elected,
                        "org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore")},
             {"haZooKeeperConnectionState",
              rpc::When(is_elected,
                        is_elected && election->is_connected() ? "CONNECTED" : "CONNECTING")}})}});
}

rpc::HttpResponse Redirect(const Election& election, const rpc::HttpRequest& request) {
  const Member* leader = election.leader();
  if (leader == nullptr || election.is_in_transition()) {
    return {"307 Temporary Redirect",
            "This is standby RM. No other is known to be active.",
            {{"Refresh", "2"}}};
  }
  // Clients look for these words.
  const std::string url = fmt::format("http://{}{}", leader->web.address, request.target);
  return {"307 Temporary Redirect",
          "This is standby RM. The redirect url is: " + url,
          {{"Location", url}}};
}

}  // namespace

std::optional<rpc::HttpResponse> TellOfLeader(Election* election, Time started,
                                              const rpc::HttpRequest& request) {
  const auto is = [&](std::string_view path) { return request.Match(path).has_value(); };
  if (is("/ws/v1/cluster/info")) return Describe(election, started);
  if (election != nullptr && !election->IsLeader()) {
    if (is("/isActive")) return rpc::HttpResponse{"405 Method Not Allowed", "I am not Active!"};
    if (is("/conf") || is("/jmx") || is("/metrics")) return std::nullopt;
    return Redirect(*election, request);
  }
  if (is("/isActive")) return rpc::HttpResponse{"200 OK", "I am Active!"};
  if (is("/ws/v1/cluster")) return Describe(election, started);
  return std::nullopt;
}

}  // namespace heddle::resourcemanager
