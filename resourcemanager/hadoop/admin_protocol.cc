#include "resourcemanager/hadoop/admin_protocol.h"

#include "rpc/convert.h"

namespace heddle::resourcemanager {

using cluster::Cluster;

AdminProtocol::AdminProtocol(Core& core, Refresher& refresher, rpc::IpcServer& server)
    : core_(core), refresher_(refresher) {
  // One refresh takes up all of these, and their messages are alike.
  for (const char* method : {"refreshQueues", "refreshAdminAcls", "refreshServiceAcls",
                             "refreshSuperUserGroupsConfiguration", "refreshClusterMaxPriority"}) {
    server.Serve(method, this, &AdminProtocol::RefreshQueues);
  }
  server.Serve("refreshNodes", this, &AdminProtocol::RefreshNodes);
  server.Serve("checkForDecommissioningNodes", this, &AdminProtocol::ListDraining);
  server.Serve("refreshNodesResources", this, &AdminProtocol::RefreshSizes);
  server.Serve("updateNodeResource", this, &AdminProtocol::SetSizes);
  server.Serve("refreshUserToGroupsMappings", this, &AdminProtocol::RefreshGroups);
  server.Serve("getGroupsForUser", this, &AdminProtocol::GetGroups);
  server.Serve("addToClusterNodeLabels", this, &AdminProtocol::AddLabels);
  server.Serve("removeFromClusterNodeLabels", this, &AdminProtocol::RemoveLabels);
  server.Serve("replaceLabelsOnNodes", this, &AdminProtocol::AssignLabels);
}

void AdminProtocol::RefreshQueues(Caller caller, const hadoop::RefreshQueuesRequest&, Reply reply) {
  refresher_.Refresh(core_.Identify(caller),
                     [reply = std::move(reply)](const Result<Refresher::Warnings>& result) mutable {
                       result.ok() ? reply(hadoop::RefreshQueuesResponse())
                                   : reply(result.status());
                     });
}

void AdminProtocol::RefreshGroups(Caller caller, const hadoop::RefreshUserToGroupsMappingsRequest&,
                                  Reply reply) {
  core_.Answer(
      std::move(reply),
      [user = core_.Identify(caller)](Cluster& cluster) {
        return cluster.reports(user).CheckAdministrator();
      },
      [this] {
        core_.gate().groups().Forget();
        return hadoop::RefreshUserToGroupsMappingsResponse();
      });
}

void AdminProtocol::RefreshNodes(Caller caller, const hadoop::RefreshNodesRequest& request,
                                 Reply reply) {
  std::optional<Duration> timeout = Duration::zero();
  if (request.decommission_type() == hadoop::GRACEFUL) {
    timeout = std::chrono::seconds(request.decommission_timeout());
    if (!request.has_decommission_timeout()) timeout.reset();
  }
  refresher_.RefreshNodes(
      caller,
      [timeout](cluster::Upkeep& upkeep, NodeFiles files) {
        if (files.unread.ok()) upkeep.SetLists(std::move(files.lists), timeout);
        return files.unread;
      },
      std::move(reply));
}

void AdminProtocol::RefreshSizes(Caller caller, const hadoop::RefreshNodesResourcesRequest&,
                                 Reply reply) {
  refresher_.RefreshNodes(
      caller,
      [](cluster::Upkeep& upkeep, NodeFiles files) {
        upkeep.SetSizes(std::move(files.sizes));
        return Status();
      },
      std::move(reply));
}

void AdminProtocol::ListDraining(Caller, const hadoop::CheckForDecommissioningNodesRequest&,
                                 Reply reply) {
  core_.Answer(
      std::move(reply), [](Cluster& cluster) { return Result(cluster.reports().OfNodes()); },
      [](const std::vector<cluster::NodeReport>& nodes) {
        hadoop::CheckForDecommissioningNodesResponse response;
        for (const cluster::NodeReport& node : nodes) {
          if (node.state != cluster::NodeState::kDraining) continue;
          *response.add_decommissioning_nodes() = rpc::ToWire(node.id);
        }
        return response;
      });
}

void AdminProtocol::SetSizes(Caller caller, const hadoop::UpdateNodeResourceRequest& request,
                             Reply reply) {
  std::vector<cluster::Upkeep::Resize> resizes;
  for (const hadoop::NodeResourceMap& entry : request.node_resource_map()) {
    const hadoop::ResourceOption& option = entry.resource_option();
    const Result<Resources> size = rpc::FromWire(option.resource(), core_.types());
    if (!size.ok()) return reply(size.status());
    resizes.push_back({rpc::FromWire(entry.node_id()), *size});
    if (option.has_over_commit_timeout())
      resizes.back().timeout = Duration(option.over_commit_timeout());
  }
  core_.Answer(
      std::move(reply),
      [resizes, user = core_.Identify(caller)](Cluster& cluster) {
        return cluster.upkeep().SetSizes(resizes, user);
      },
      [] { return hadoop::UpdateNodeResourceResponse(); });
}

void AdminProtocol::GetGroups(Caller, const hadoop::GetGroupsForUserRequest& request, Reply reply) {
  const std::vector<std::string>& groups = core_.gate().groups().Of(request.user().substr(0, 255));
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
      [labels, user = core_.Identify(caller)](Cluster& cluster) {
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
      [names, user = core_.Identify(caller)](Cluster& cluster) {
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
      [labels, strict = request.fail_on_unknown_nodes(), user = core_.Identify(caller)](
          Cluster& cluster) { return cluster.labels().Assign(labels, strict, user); },
      [] { return hadoop::ReplaceLabelsOnNodeResponse(); });
}

}  // namespace heddle::resourcemanager
