#pragma once

#include "proto/heddle/api.pb.h"
#include "resourcemanager/core.h"
#include "resourcemanager/refresher.h"
#include "rpc/grpc/server.h"

namespace heddle::resourcemanager::api {

// heddle.v1.Admin.
class AdminService {
 public:
  AdminService(Core& core, Refresher& refresher, rpc::GrpcServer& server);

 private:
  void Refresh(const rpc::Caller& caller, const v1::RefreshRequest&, rpc::Reply reply);
  void Hold(const rpc::Caller& caller, const v1::HoldRequest& request, rpc::Reply reply);
  void Release(const rpc::Caller& caller, const v1::HoldRequest& request, rpc::Reply reply);

  Core& core_;
  Refresher& refresher_;
};

}  // namespace heddle::resourcemanager::api
