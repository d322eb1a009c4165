#include "resourcemanager/ha/web.h"

#include "rpc/http/monitoring.h"

namespace heddle::resourcemanager {
namespace {

rpc::HttpResponse Describe(Election* election, Time started) {
  nlohmann::ordered_json info = {
      {"id", EpochMs(started)},
      {"startedOn", EpochMs(started)},
      {"state", "STARTED"},
      {"haState", election == nullptr || election->IsLeader() ? "ACTIVE" : "STANDBY"},
      {"resourceManagerVersion", rpc::kHadoopVersion},
      {"resourceManagerBuildVersion", rpc::BuildVersion()},
      {"hadoopVersion", rpc::kHadoopVersion},
      {"hadoopBuildVersion", rpc::BuildVersion()}};
  if (election != nullptr) {
    info["rmStateStoreName"] =
        "org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore";
    info["haZooKeeperConnectionState"] = election->is_connected() ? "CONNECTED" : "CONNECTING";
  }
  return rpc::HttpResponse::Json(nlohmann::ordered_json{{"clusterInfo", info}}.dump());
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
  std::string path = request.target.substr(0, request.target.find('?'));
  if (path.ends_with('/')) path.pop_back();
  if (path == "/ws/v1/cluster/info") return Describe(election, started);
  if (election != nullptr && !election->IsLeader()) {
    if (path == "/isActive") return rpc::HttpResponse{"405 Method Not Allowed", "I am not Active!"};
    if (path == "/conf" || path == "/jmx" || path == "/metrics") return std::nullopt;
    return Redirect(*election, request);
  }
  if (path == "/isActive") return rpc::HttpResponse{"200 OK", "I am Active!"};
  // Clients take the one that answers here for the active one.
  if (path.empty() || path == "/cluster") {
    return rpc::HttpResponse{"200 OK", "Heddle's REST API is beneath /ws/v1/cluster.\n"};
  }
  if (path == "/ws/v1/cluster") return Describe(election, started);
  return std::nullopt;
}

}  // namespace heddle::resourcemanager
