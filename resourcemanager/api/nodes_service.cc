#include "resourcemanager/api/nodes_service.h"

#include "resourcemanager/api/wire.h"

namespace heddle::resourcemanager::api {

using cluster::Cluster;
using cluster::Upkeep;
using cluster::User;
using Reports = std::vector<cluster::NodeReport>;

NodesService::NodesService(Core& core, rpc::GrpcServer& server) : core_(core) {
  server.Serve(rpc::methods::kListNodes, this, &NodesService::List);
  server.Serve(rpc::methods::kCordon, this, &NodesService::Cordon);
  server.Serve(rpc::methods::kDrain, this, &NodesService::Drain);
  server.Serve(rpc::methods::kUncordon, this, &NodesService::Uncordon);
}

void NodesService::List(Caller, const v1::ListNodesRequest&, rpc::Reply reply) {
  core_.Answer(
      std::move(reply), [](Cluster& cluster) { return Result(cluster.reports().OfNodes()); },
      [this](const Reports& reports) { return ToWire(reports, core_.types()); });
}

template <typename Command>
void NodesService::Order(Caller caller, const v1::NodesRequest& request, rpc::Reply reply,
                         Command command) {
  std::vector<NodeId> names;
  for (const std::string& text : request.nodes()) {
    const Result<NodeId> name = NodeId::Parse(text, 0);
    if (!name.ok()) return reply(name.status());
    names.push_back(*name);
  }
  core_.Answer(
      std::move(reply),
      [names, command, user = core_.Identify(caller)](Cluster& cluster) -> Result<Reports> {
        ASSIGN_OR_RETURN(const std::vector<NodeId> ids, command(cluster.upkeep(), names, user));
        Reports reports;
        for (const NodeId& id : ids) reports.push_back(cluster.reports().OfNode(id).value());
        return reports;
      },
      [this](const Reports& reports) { return ToWire(reports, core_.types()); });
}

void NodesService::Cordon(Caller caller, const v1::NodesRequest& request, rpc::Reply reply) {
  Order(caller, request, std::move(reply),
        [reason = request.reason()](Upkeep& upkeep, Upkeep::Names names, const User& user) {
          return upkeep.Cordon(names, user, reason);
        });
}

void NodesService::Drain(Caller caller, const v1::NodesRequest& request, rpc::Reply reply) {
  const auto timeout =
      request.has_timeout() ? std::optional(FromWire(request.timeout())) : std::nullopt;
  Order(
      caller, request, std::move(reply),
      [reason = request.reason(), timeout](Upkeep& upkeep, Upkeep::Names names, const User& user) {
        return upkeep.Drain(names, user, reason, timeout);
      });
}

void NodesService::Uncordon(Caller caller, const v1::NodesRequest& request, rpc::Reply reply) {
  Order(caller, request, std::move(reply),
        [](Upkeep& upkeep, Upkeep::Names names, const User& user) {
          return upkeep.Uncordon(names, user);
        });
}

}  // namespace heddle::resourcemanager::api
