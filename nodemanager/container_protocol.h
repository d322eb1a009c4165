#pragma once

#include "nodemanager/container_manager.h"
#include "proto/hadoop/container_protocol.pb.h"
#include "rpc/ipc/server.h"
#include "rpc/security/crypto.h"

namespace heddle::nodemanager {

// Hadoop's ContainerManagementProtocol. A node token says which application is calling, and a
// container token what it may start.
class ContainerProtocol {
 public:
  ContainerProtocol(const NodeServices& node, Applications& applications,
                    ContainerManager& containers);

  // Returns the port.
  Result<int> Listen() { return server_.Listen(); }

  // No call succeeds until the ResourceManager has said these.
  void SetManager(int64_t cluster_timestamp_ms) { cluster_timestamp_ms_ = cluster_timestamp_ms; }
  void SetKeys(const node::Keys& keys);

 private:
  using Caller = const rpc::IpcCaller&;

  void Start(Caller caller, const hadoop::StartContainersRequest& request, rpc::Reply reply);
  void Update(Caller caller, const hadoop::ContainerUpdateRequest& request, rpc::Reply reply);
  void Stop(Caller caller, const hadoop::StopContainersRequest& request, rpc::Reply reply);
  void GetStatuses(Caller caller, const hadoop::GetContainerStatusesRequest& request,
                   rpc::Reply reply);
  void Signal(Caller caller, const hadoop::SignalContainerRequest& request, rpc::Reply reply);

  void Localize(Caller caller, const hadoop::ResourceLocalizationRequest& request,
                rpc::Reply reply);
  void GetLocalizations(Caller caller, const hadoop::GetLocalizationStatusesRequest& request,
                        rpc::Reply reply);

  Result<std::string> NodeTokenPassword(const std::string& identifier) const;
  Result<hadoop::ContainerTokenIdentifier> Verify(const hadoop::Token& token) const;
  Status CheckGrant(Caller caller, const hadoop::ContainerTokenIdentifier& grant) const;
  Result<hadoop::ContainerStatus> FindOwn(Caller caller, const ContainerId& id) const;

  const NodeServices& node_;
  Applications& applications_;
  ContainerManager& containers_;
  rpc::IpcServer server_;
  int64_t cluster_timestamp_ms_ = 0;
  rpc::SigningKeys node_keys_;
  rpc::SigningKeys container_keys_;
};

}  // namespace heddle::nodemanager
