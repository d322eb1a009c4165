#include "nodemanager/web/server.h"

#include "nodemanager/localizer/download.h"
#include "nodemanager/web/logs.h"
#include "rpc/security/audit.h"

namespace heddle::nodemanager {
namespace {

constexpr std::chrono::seconds kVerdictTimeout{10};

}  // namespace

Result<int> WebServer::Listen() {
  ASSIGN_OR_RETURN(listener_,
                   rpc::ServeHttp(node_.settings.web, std::bind_front(&WebServer::Answer, this)));
  return listener_->port();
}

std::optional<rpc::HttpResponse> WebServer::Direct(const rpc::HttpRequest& request) const {
  using rpc::HttpResponse;
  if (request.Match("/healthz")) return HttpResponse::Verdict({});
  if (request.Match("/readyz")) {
    if (!is_joined_())
      return HttpResponse::Verdict({Code::kUnavailable, "It has no ResourceManager"});
    return HttpResponse::Verdict(
        node_.health.sickness().empty() ? Status() : Status(Code::kFailed, "It is unhealthy"));
  }
  if (!request.is_navigation() || manager_url_.empty()) return std::nullopt;
  if (request.path.empty() || request.Match("/node") || request.Match("/node/node")) {
    return HttpResponse::Redirect(
        fmt::format("{}/cluster/nodes?search={}", manager_url_, EscapeUrl(node_.id.ToString())));
  }
  // With `start=0`, it is the whole file that is wanted.
  const Result<LogQuery> query = LogQuery::Read(request);
  if (!query.ok() || request.path[0] != "node" || request.Parameter("start") == "0")
    return std::nullopt;
  return HttpResponse::Redirect(fmt::format("{}/cluster/app/{}?container={}&node={}&file={}",
                                            manager_url_, query->container.application(),
                                            query->container, EscapeUrl(node_.id.ToString()),
                                            EscapeUrl(query->name)));
}

void WebServer::Answer(const rpc::HttpRequest& request, const rpc::Origin& origin,
                       rpc::HttpReply reply) {
  if (std::optional<rpc::HttpResponse> response = Direct(request))
    return reply(std::move(*response));
  const Result<rpc::Claim> claim = rpc::ReadClaim(request, node_.id.host);
  if (claim.ok() && request.method == "OPTIONS") return reply(rpc::Greet(*claim));
  const Result<Page> page = pages_.Find(request);
  if (!page.ok()) return reply(rpc::HttpResponse::Of(page.status()));
  rpc::AuditEntry entry{"http",
                        request.method,
                        {claim.ok() ? claim->user : "", {}, origin.address},
                        request.target.substr(0, request.target.find('?'))};
  if (entry.caller.user.empty() && origin.owner)
    entry.caller.user = Account::Of(*origin.owner).name;
  auto done = [show = page->show, entry = std::move(entry),
               reply = std::move(reply)](const Status& verdict) mutable {
    entry.WriteIfRefused(verdict);
    Result<rpc::HttpResponse> response = verdict.ok() ? show() : verdict;
    reply(response.ok() ? std::move(*response) : rpc::HttpResponse::Of(response.status()));
  };
  if (!claim.ok()) return done(claim.status());
  Check(page->container, origin, *claim, std::move(done));
}

void WebServer::Check(const std::optional<ContainerId>& container, const rpc::Origin& origin,
                      const rpc::Claim& claim, absl::AnyInvocable<void(const Status&)> done) {
  node::ReaderCheck check;
  check.set_id(++last_id_);
  if (container) *check.mutable_application() = rpc::ToWire(container->application());
  check.set_user(claim.user);
  check.set_address(origin.address);
  if (origin.owner) {
    const Result<rpc::Caller> caller = node_.settings.access.Admit(*origin.owner, claim.user);
    if (!caller.ok() || !container) return done(caller.status());
    check.set_user(caller->user);
    check.set_standing(static_cast<int>(caller->standing));
  }
  Pending& pending = pending_[check.id()];
  pending.done = std::move(done);
  pending.patience.After(kVerdictTimeout, [this, id = check.id()] {
    Conclude(id, {Code::kUnavailable, "No ResourceManager has said who may read this"});
  });
  ask_(check);
}

void WebServer::OnVerdict(const node::ReaderVerdict& verdict) {
  Conclude(verdict.id(),
           verdict.has_refusal() ? Status(Code::kForbidden, verdict.refusal()) : Status());
}

void WebServer::Conclude(uint64_t id, const Status& verdict) {
  if (const auto pending = pending_.extract(id)) pending.mapped().done(verdict);
}

}  // namespace heddle::nodemanager
