#pragma once

#include "resourcemanager/core.h"
#include "rpc/grpc/methods.h"
#include "rpc/grpc/server.h"

namespace heddle::resourcemanager::api {

// heddle.v1.Nodes, as an adapter over the core.
class NodesService {
 public:
  NodesService(Core& core, rpc::GrpcServer& server);

 private:
  using Caller = const rpc::Caller&;

  void List(Caller, const v1::ListNodesRequest&, rpc::Reply reply);
  void Cordon(Caller caller, const v1::NodesRequest& request, rpc::Reply reply);
  void Drain(Caller caller, const v1::NodesRequest& request, rpc::Reply reply);
  void Uncordon(Caller caller, const v1::NodesRequest& request, rpc::Reply reply);
  template <typename Command>
  void Order(Caller caller, const v1::NodesRequest& request, rpc::Reply reply, Command command);

  Core& core_;
};

}  // namespace heddle::resourcemanager::api
