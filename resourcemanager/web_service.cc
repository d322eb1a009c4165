#include "resourcemanager/web_service.h"

#include <nlohmann/json.hpp>

#include "rpc/security/audit.h"

namespace heddle::resourcemanager {
namespace {

using nlohmann::ordered_json;

Result<ordered_json> DescribeAttempts(const cluster::Reports& reports, const std::string& name) {
  ASSIGN_OR_RETURN(const ApplicationId id, ApplicationId::Parse(name));
  ASSIGN_OR_RETURN(const std::vector<cluster::AttemptReport> attempts, reports.OfAttempts(id));
  ordered_json list = ordered_json::array();
  for (const cluster::AttemptReport& attempt : attempts) {
    const std::optional<cluster::NodeReport> node = reports.OfNode(attempt.master_node);
    list.push_back({{"id", attempt.id.number},
                    {"appAttemptId", attempt.id.ToString()},
                    {"startTime", EpochMs(attempt.start_time)},
                    {"finishedTime", EpochMs(attempt.finish_time)},
                    {"containerId", attempt.master ? attempt.master->ToString() : ""},
                    {"nodeId", attempt.master ? attempt.master_node.ToString() : ""},
                    {"nodeHttpAddress", node ? node->http_address : ""}});
  }
  return ordered_json{{"appAttempts", {{"appAttempt", list}}}};
}

Result<ordered_json> DescribeNode(const cluster::Reports& reports, const std::string& name) {
  ASSIGN_OR_RETURN(const NodeId id, NodeId::Parse(name));
  const std::optional<cluster::NodeReport> node = reports.OfNode(id);
  if (!node) return Error(Code::kUnsupported, "There is no node {}", id);
  return ordered_json{{"node",
                       {{"id", id.ToString()},
                        {"nodeHostName", id.host},
                        {"nodeHTTPAddress", node->http_address}}}};
}

Result<ordered_json> Describe(const cluster::Reports& reports, const rpc::HttpRequest& request) {
  if (const auto names = request.Match("/ws/v1/cluster/apps/*/appattempts")) {
    return DescribeAttempts(reports, names->at(0));
  }
  if (const auto names = request.Match("/ws/v1/cluster/nodes/*"))
    return DescribeNode(reports, names->at(0));
  return Status(Code::kUnsupported, "Heddle serves only what `yarn logs` needs of the REST API");
}

}  // namespace

void WebService::Answer(const rpc::HttpRequest& request, const rpc::Origin& origin,
                        rpc::HttpReply reply) {
  const Result<rpc::Claim> claim = rpc::ReadClaim(request, host_);
  if (claim.ok() && request.method == "OPTIONS") return reply(rpc::Greet(*claim));
  const Result<rpc::Caller> caller =
      claim.ok() ? core_.gate().Admit(Gate::Service::kClient, origin, *claim) : claim.status();
  rpc::AuditEntry entry{"http", request.method,
                        caller.ok() ? *caller : rpc::Caller{.address = origin.address},
                        request.target.substr(0, request.target.find('?'))};
  auto done = [entry = std::move(entry),
               reply = std::move(reply)](const Result<ordered_json>& body) mutable {
    entry.WriteIfRefused(body.status());
    reply(body.ok() ? rpc::HttpResponse::Json(
                          body->dump(-1, ' ', false, ordered_json::error_handler_t::replace))
                    : rpc::HttpResponse::Of(body.status()));
  };
  if (!caller.ok()) return done(caller.status());
  if (request.method != "GET" && request.method != "HEAD") {
    const Status refusal(Code::kForbidden, "Nothing can be changed over HTTP");
    return done(refusal);
  }
  core_.Run([request, user = core_.Identify(*caller)](
                cluster::Cluster& cluster) { return Describe(cluster.reports(user), request); },
            std::move(done));
}

}  // namespace heddle::resourcemanager
