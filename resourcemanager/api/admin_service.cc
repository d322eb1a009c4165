#include "resourcemanager/api/admin_service.h"

#include "rpc/convert.h"
#include "rpc/grpc/methods.h"

namespace heddle::resourcemanager::api {
namespace {

v1::HoldResponse Confirm(const std::string& path) {
  v1::HoldResponse response;
  response.set_queue(rpc::ValidUtf8(path));
  return response;
}

}  // namespace

AdminService::AdminService(Core& core, Refresher& refresher, rpc::GrpcServer& server)
    : core_(core), refresher_(refresher) {
  server.Serve(rpc::methods::kRefresh, this, &AdminService::Refresh);
  server.Serve(rpc::methods::kHold, this, &AdminService::Hold);
  server.Serve(rpc::methods::kRelease, this, &AdminService::Release);
}

void AdminService::Refresh(const rpc::Caller& caller, const v1::RefreshRequest&, rpc::Reply reply) {
  refresher_.Refresh(core_.Identify(caller),
                     [reply = std::move(reply)](const Result<Refresher::Warnings>& result) mutable {
                       if (!result.ok()) return reply(result.status());
                       v1::RefreshResponse response;
                       for (const std::string& each : *result)
                         response.add_warnings(rpc::ValidUtf8(each));
                       reply(response);
                     });
}

void AdminService::Hold(const rpc::Caller& caller, const v1::HoldRequest& request,
                        rpc::Reply reply) {
  core_.Answer(
      std::move(reply),
      [request, user = core_.Identify(caller)](cluster::Cluster& cluster) {
        return cluster.Hold(request.queue(), user, request.reason());
      },
      Confirm);
}

void AdminService::Release(const rpc::Caller& caller, const v1::HoldRequest& request,
                           rpc::Reply reply) {
  core_.Answer(
      std::move(reply),
      [request, user = core_.Identify(caller)](cluster::Cluster& cluster) {
        return cluster.Release(request.queue(), user);
      },
      Confirm);
}

}  // namespace heddle::resourcemanager::api
