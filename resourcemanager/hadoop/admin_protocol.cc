#include "resourcemanager/hadoop/admin_protocol.h"

#include "rpc/convert.h"

namespace heddle::resourcemanager {

using cluster::Cluster;

AdminProtocol::AdminProtocol(Core& core, Refresher& refresher, rpc::IpcServer& server)
    : core_(core), refresher_(refresher) {
  server.Serve("refreshQueues", this, &AdminProtocol::RefreshQueues);
  server.Serve("refreshAdminAcls", this, &AdminProtocol::RefreshQueues);  // Its messages are alike.
  server.Serve("refreshUserToGroupsMappings", this, &AdminProtocol::RefreshGroups);
  server.Serve("getGroupsForUser", this, &AdminProtocol::GetGroups);
  server.Serve("addToClusterNodeLabels", this, &AdminProtocol::AddLabels);
  server.Serve("removeFromClusterNodeLabels", this, &AdminProtocol::RemoveLabels);
  server.Serve("replaceLabelsOnNodes", this, &AdminProtocol::AssignLabels);
}

void AdminProtocol::RefreshQueues(Caller caller, const hadoop::RefreshQueuesRequest&, Reply reply) {
  refresher_.Refresh(core_.Identify(caller.user),
                     [reply = std::move(reply)](const Result<Refresher::Warnings>& result) mutable {
                       result.ok() ? reply(hadoop::RefreshQueuesResponse())
                                   : reply(result.status());
                     });
}

void AdminProtocol::RefreshGroups(Caller caller, const hadoop::RefreshUserToGroupsMappingsRequest&,
                                  Reply reply) {
  core_.Answer(
      std::move(reply),
      [user = core_.Identify(caller.user)](Cluster& cluster) {
        return cluster.reports(user).CheckAdministrator();
      },
      [this] {
        core_.groups().Forget();
        return hadoop::RefreshUserToGroupsMappingsResponse();
      });
}

void AdminProtocol::GetGroups(Caller, const hadoop::GetGroupsForUserRequest& request, Reply reply) {
  const std::vector<std::string>& groups = core_.groups().Of(request.user().substr(0, 255));
  hadoop::GetGroupsForUserResponse response;
  response.mutable_groups()->Assign(groups.begin(), groups.end());
  reply(response);
}

void AdminProtocol::AddLabels(Caller caller, const hadoop::AddToClusterNodeLabelsRequest& request,
                              Reply reply) {
  std::vector<cluster::Label> labels;
  for (const auto& label : request.node_labels())
    labels.push_back({label.name(), label.is_exclusive()});
  core_.Answer(
      std::move(reply),
      [labels, user = core_.Identify(caller.user)](Cluster& cluster) {
        return cluster.labels().Add(labels, user);
      },
      [] { return hadoop::AddToClusterNodeLabelsResponse(); });
}

void AdminProtocol::RemoveLabels(Caller caller,
                                 const hadoop::RemoveFromClusterNodeLabelsRequest& request,
                                 Reply reply) {
  const std::vector<std::string> names(request.node_labels().begin(), request.node_labels().end());
  core_.Answer(
      std::move(reply),
      [names, user = core_.Identify(caller.user)](Cluster& cluster) {
        return cluster.labels().Remove(names, user);
      },
      [] { return hadoop::RemoveFromClusterNodeLabelsResponse(); });
}

void AdminProtocol::AssignLabels(Caller caller, const hadoop::ReplaceLabelsOnNodeRequest& request,
                                 Reply reply) {
  std::map<NodeId, std::string> labels;
  for (const hadoop::NodeIdToLabels& entry : request.node_to_labels()) {
    const NodeId node = rpc::FromWire(entry.node_id());
    if (entry.node_labels_size() > 1) {
      return reply(Error(Code::kInvalid, "A node may have one label, but {} is given more", node));
    }
    labels[node] = entry.node_labels().empty() ? "" : entry.node_labels(0);
  }
  core_.Answer(
      std::move(reply),
      [labels, strict = request.fail_on_unknown_nodes(), user = core_.Identify(caller.user)](
          Cluster& cluster) { return cluster.labels().Assign(labels, strict, user); },
      [] { return hadoop::ReplaceLabelsOnNodeResponse(); });
}

}  // namespace heddle::resourcemanager
