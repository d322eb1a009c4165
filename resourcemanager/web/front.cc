#include "resourcemanager/web/front.h"

#include "resourcemanager/web/monitoring.h"

namespace heddle::resourcemanager::web {

void Front::Answer(const rpc::HttpRequest& request, const rpc::Origin& origin,
                   rpc::HttpReply reply) const {
  const Result<rpc::Claim> claim = rpc::ReadClaim(request, host);
  if (claim.ok() && request.method == "OPTIONS") return reply(rpc::Greet(*claim));
  const Result<rpc::Caller> caller =
      claim.ok() ? gate.Admit(Gate::Service::kClient, origin, *claim) : claim.status();
  Call call{request,
            {"http", request.method, caller.ok() ? *caller : rpc::Caller{.address = origin.address},
             request.target.substr(0, request.target.find('?'))},
            std::move(reply)};
  if (!caller.ok()) return call.Finish(caller.status());
  if (request.is_read() && request.Match("/conf")) return call.Finish(ShowConfig(config, request));
  if (api != nullptr) return api->Answer(std::move(call));
  if (request.Match("/metrics")) return call.Finish(Measure(nullptr).Show());
  if (request.Match("/jmx")) return call.Finish(rpc::ShowBeans({}, request));
  call.Finish(Status(Code::kUnavailable, "It is starting"));
}

}  // namespace heddle::resourcemanager::web
