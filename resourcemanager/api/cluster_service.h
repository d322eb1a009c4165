#pragma once

#include "proto/heddle/api.pb.h"
#include "resourcemanager/core.h"
#include "rpc/grpc/server.h"

namespace heddle::resourcemanager::api {

// The calls that look at the cluster as a whole: its status, and a dry run.
class ClusterService {
 public:
  ClusterService(Core& core, std::string manager_id, rpc::GrpcServer& server);

 private:
  void GetStatus(const rpc::Caller&, const v1::StatusRequest& request, rpc::Reply reply);
  void Plan(const rpc::Caller& caller, const v1::PlanRequest& request, rpc::Reply reply);
  v1::ClusterStatus Describe(const cluster::ClusterReport& report) const;

  Core& core_;
  const std::string manager_id_;
};

}  // namespace heddle::resourcemanager::api
