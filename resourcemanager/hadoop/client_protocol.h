#pragma once

#include "proto/hadoop/client_protocol.pb.h"
#include "resourcemanager/core.h"
#include "resourcemanager/nodes/node_links.h"
#include "resourcemanager/token_authority.h"
#include "rpc/ipc/server.h"

namespace heddle::resourcemanager {

// Hadoop's ApplicationClientProtocol, as an adapter over the core.
class ClientProtocol {
 public:
  static constexpr const char* kName = "org.apache.hadoop.yarn.api.ApplicationClientProtocolPB";

  ClientProtocol(Core& core, const TokenAuthority& tokens, NodeLinks& nodes, bool aggregates_logs,
                 rpc::IpcServer& server);

 private:
  using Caller = const rpc::IpcCaller&;
  using Reply = rpc::Reply;

  void NewApplication(Caller, const hadoop::GetNewApplicationRequest&, Reply reply);
  void Submit(Caller caller, const hadoop::SubmitApplicationRequest& request, Reply reply);
  void Kill(Caller caller, const hadoop::KillApplicationRequest& request, Reply reply);
  void FailAttempt(Caller caller, const hadoop::FailApplicationAttemptRequest& request,
                   Reply reply);
  void Move(Caller caller, const hadoop::MoveApplicationAcrossQueuesRequest& request, Reply reply);
  void SetPriority(Caller caller, const hadoop::UpdateApplicationPriorityRequest& request,
                   Reply reply);
  void SetTimeouts(Caller caller, const hadoop::UpdateApplicationTimeoutsRequest& request,
                   Reply reply);
  void Signal(Caller caller, const hadoop::SignalContainerRequest& request, Reply reply);

  void GetApplication(Caller caller, const hadoop::GetApplicationReportRequest& request,
                      Reply reply);
  void GetApplications(Caller caller, const hadoop::GetApplicationsRequest& request, Reply reply);
  void GetAttempt(Caller caller, const hadoop::GetApplicationAttemptReportRequest& request,
                  Reply reply);
  void GetAttempts(Caller caller, const hadoop::GetApplicationAttemptsRequest& request,
                   Reply reply);
  void GetContainer(Caller caller, const hadoop::GetContainerReportRequest& request, Reply reply);
  void GetContainers(Caller caller, const hadoop::GetContainersRequest& request, Reply reply);
  void GetMetrics(Caller, const hadoop::GetClusterMetricsRequest&, Reply reply);
  void GetNodes(Caller, const hadoop::GetClusterNodesRequest& request, Reply reply);
  void GetQueue(Caller caller, const hadoop::GetQueueInfoRequest& request, Reply reply);
  void GetQueueAcls(Caller caller, const hadoop::GetQueueUserAclsInfoRequest&, Reply reply);
  void GetResourceTypes(Caller, const hadoop::GetAllResourceTypeInfoRequest&, Reply reply);
  void GetLabels(Caller, const hadoop::GetClusterNodeLabelsRequest&, Reply reply);
  void GetLabelsOfNodes(Caller, const hadoop::GetNodesToLabelsRequest&, Reply reply);
  void GetNodesOfLabels(Caller, const hadoop::GetLabelsToNodesRequest& request, Reply reply);

  Core& core_;
  const TokenAuthority& tokens_;
  NodeLinks& nodes_;
  bool aggregates_logs_;
};

}  // namespace heddle::resourcemanager
