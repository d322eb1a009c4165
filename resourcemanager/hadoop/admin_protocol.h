#pragma once

#include "proto/hadoop/admin_protocol.pb.h"
#include "resourcemanager/core.h"
#include "resourcemanager/refresher.h"
#include "rpc/ipc/server.h"

namespace heddle::resourcemanager {

// Hadoop's ResourceManagerAdministrationProtocol, but for federation and nodes' attributes.
class AdminProtocol {
 public:
  static constexpr const char* kName =
      "org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocolPB";

  AdminProtocol(Core& core, Refresher& refresher, rpc::IpcServer& server);

 private:
  using Caller = const rpc::IpcCaller&;
  using Reply = rpc::Reply;

  void RefreshQueues(Caller caller, const hadoop::RefreshQueuesRequest&, Reply reply);
  void RefreshGroups(Caller caller, const hadoop::RefreshUserToGroupsMappingsRequest&, Reply reply);
  void RefreshNodes(Caller caller, const hadoop::RefreshNodesRequest& request, Reply reply);
  void ListDraining(Caller, const hadoop::CheckForDecommissioningNodesRequest&, Reply reply);
  void RefreshSizes(Caller caller, const hadoop::RefreshNodesResourcesRequest&, Reply reply);
  void SetSizes(Caller caller, const hadoop::UpdateNodeResourceRequest& request, Reply reply);
  void GetGroups(Caller, const hadoop::GetGroupsForUserRequest& request, Reply reply);
  void AddLabels(Caller caller, const hadoop::AddToClusterNodeLabelsRequest& request, Reply reply);
  void RemoveLabels(Caller caller, const hadoop::RemoveFromClusterNodeLabelsRequest& request,
                    Reply reply);
  void AssignLabels(Caller caller, const hadoop::ReplaceLabelsOnNodeRequest& request, Reply reply);

  Core& core_;
  Refresher& refresher_;
};

}  // namespace heddle::resourcemanager
