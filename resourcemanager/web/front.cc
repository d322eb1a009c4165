#include "resourcemanager/web/front.h"

#include "resourcemanager/web/monitoring.h"
#include "resourcemanager/web/pages.h"

namespace heddle::resourcemanager::web {

void Front::Answer(const rpc::HttpRequest& request, const rpc::Origin& origin,
                   rpc::HttpReply reply) const {
  if (port == Port::kWeb) {
    if (std::optional<rpc::HttpResponse> page = FindPage(request)) return reply(std::move(*page));
  }
  const Result<rpc::Claim> claim = rpc::ReadClaim(request, host);
  if (claim.ok() && request.method == "OPTIONS") return reply(rpc::Greet(*claim));
  const std::string path = request.target.substr(0, request.target.find('?'));
  const auto service = Gateway::Serves(path) ? Gate::ServiceOf(path) : Gate::Service::kClient;
  const Result<rpc::Caller> caller =
      claim.ok() ? gate.Admit(service, origin, *claim) : claim.status();
  Call call{request,
            {"http", request.method, caller.ok() ? *caller : rpc::Caller{.address = origin.address},
             path},
            std::move(reply)};
  caller.ok() ? Route(std::move(call)) : call.Finish(caller.status());
}

void Front::Route(Call call) const {
  const rpc::HttpRequest& request = call.request;
  const bool is_proxied = port == Port::kProxy || request.target.starts_with("/proxy/");
  if (!is_proxied && request.is_read() && request.Match("/conf")) {
    return call.Finish(ShowConfig(config, request));
  }
  if (sites == nullptr) {
    if (request.Match("/metrics")) return call.Finish(Measure(nullptr).Show());
    if (request.Match("/jmx")) return call.Finish(rpc::ShowBeans({}, request));
    return call.Finish(Status(Code::kUnavailable, "It is starting"));
  }
  if (is_proxied) return sites->proxy.Answer(std::move(call), port);
  if (Gateway::Serves(request.target)) return sites->gateway.Answer(std::move(call));
  sites->rest_api.Answer(std::move(call));
}

}  // namespace heddle::resourcemanager::web
