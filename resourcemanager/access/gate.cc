#include "resourcemanager/access/gate.h"

#include "cluster/rules/access.h"
#include "common/keys.h"
#include "rpc/grpc/methods.h"

namespace heddle::resourcemanager {
namespace {

constexpr const char* kAnonymous = "dr.who";  // As on Hadoop's web pages.

}  // namespace

std::optional<Gate::Service> Gate::ServiceOf(std::string_view path) {
  if (path.starts_with("/heddle.v1.Masters/") || path == rpc::methods::kJoin) return std::nullopt;
  const bool is_clients = path.starts_with("/heddle.v1.Applications/") ||
                          path == rpc::methods::kListNodes.path ||
                          path == rpc::methods::kGetStatus.path;
  return is_clients ? Service::kClient : Service::kAdmin;
}

void Gate::Update(AccessRules rules, cluster::AccessSettings lists) {
  rules_ = std::move(rules);
  lists_ = std::move(lists);
}

Status Gate::Screen(const rpc::Origin& origin) const {
  if (origin.owner) return rules_.accounts.Admit(*origin.owner, "").status();
  if (origin.has_credential || trusted_.contains(origin.address) ||
      rules_.hosts.Contains(origin.address)) {
    return {};
  }
  if (origin.address.empty())
    return {Code::kDenied, "The kernel cannot say whose connection this is"};
  RETURN_IF_ERROR(excuse_);
  return Error(Code::kDenied,
               "The host {} may not use this cluster. A node needs the cluster's credential, and a "
               "client's host must be a node's or be in {}",
               origin.address, keys::kAllowedHosts.name);
}

Result<rpc::Caller> Gate::Believe(const rpc::Origin& origin, const std::string& name) const {
  if (origin.owner) return rules_.accounts.Admit(*origin.owner, name);
  RETURN_IF_ERROR(Screen(origin));
  ASSIGN_OR_RETURN(std::string user, rpc::ReadUserName(name.empty() ? kAnonymous : name));
  return rpc::Caller{std::move(user)};
}

Result<rpc::Caller> Gate::Delegate(const rpc::Origin& origin, rpc::Caller proxy,
                                   const std::string& name) {
  const bool takes_any_name = proxy.standing >= Standing::kDaemon;
  ASSIGN_OR_RETURN(std::string user, rpc::ReadUserName(name));
  rpc::Caller caller{std::move(user), takes_any_name ? proxy.standing : Standing::kClaimed,
                     origin.address, std::move(proxy.user)};
  if (takes_any_name && caller.proxy == Account::Of(origin.owner.value_or(0)).name) return caller;
  // Clients look for Hadoop's words.
  const auto rule = rules_.proxies.find(caller.proxy);
  if (rule == rules_.proxies.end() || !rule->second.clients.Allows(Identify(caller))) {
    return Error(Code::kDenied, "User: {} is not allowed to impersonate {}. See {}", caller.proxy,
                 caller.user, keys::kProxyUsers.For(caller.proxy));
  }
  if (rule->second.hosts.Contains(origin.address)) return caller;
  return Error(Code::kDenied, "Unauthorized connection for super-user: {} from IP {}. See {}",
               caller.proxy, origin.address, keys::kProxyHosts.For(caller.proxy));
}

Result<rpc::Caller> Gate::Admit(std::optional<Service> service, const rpc::Origin& origin,
                                const rpc::Claim& claim) {
  ASSIGN_OR_RETURN(rpc::Caller caller,
                   Believe(origin, claim.proxy.empty() ? claim.user : claim.proxy));
  caller.address = origin.address;
  if (!claim.proxy.empty()) {
    ASSIGN_OR_RETURN(caller, Delegate(origin, std::move(caller), claim.user));
  }
  const auto entry = service ? rules_.services.find(*service) : rules_.services.end();
  if (entry == rules_.services.end()) return caller;
  const AccessRules::ServiceList& list = entry->second;
  const scheduler::User user = Identify(caller);
  if (list.allowed.Allows(user) && !list.blocked.Allows(user) &&
      list.hosts.Contains(origin.address) && !list.blocked_hosts.Contains(origin.address)) {
    return caller;
  }
  return Error(Code::kDenied,
               "User {} at {} is not authorized for this protocol. See {} in hadoop-policy.xml",
               caller.user, origin.address, list.key);
}

scheduler::User Gate::Identify(const rpc::Caller& caller) {
  return {caller.user, rules_.groups.Of(caller.user), caller.standing};
}

Status Gate::CheckAdministrator(const rpc::Caller& caller) {
  return cluster::CheckAdministrator(lists_, Identify(caller));
}

void Gate::NoteNode(const NodeId& node, const std::string& address) {
  if (const auto old = node_addresses_.extract(node)) trusted_.erase(trusted_.find(old.mapped()));
  if (!address.empty()) trusted_.insert(node_addresses_[node] = address);
}

}  // namespace heddle::resourcemanager
