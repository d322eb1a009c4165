#include "resourcemanager/api/admin_service.h"

#include "rpc/convert.h"
#include "rpc/grpc/methods.h"

namespace heddle::resourcemanager::api {

AdminService::AdminService(Core& core, Refresher& refresher, rpc::GrpcServer& server)
    : core_(core), refresher_(refresher) {
  server.Serve(rpc::methods::kRefresh, this, &AdminService::Refresh);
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

}  // namespace heddle::resourcemanager::api
