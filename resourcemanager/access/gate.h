#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "cluster/settings.h"
#include "common/ids.h"
#include "resourcemanager/access/rules.h"
#include "rpc/security/caller.h"

namespace heddle::resourcemanager {

// Decides who a caller is, for every interface of both daemons. docs/security.md has the rules. It
// belongs to the main loop.
class Gate {
 public:
  using Service = AccessRules::Service;

  // Of a gRPC method. Nothing for an AM's calls, which carry a token, and for a node's.
  static std::optional<Service> ServiceOf(std::string_view path);

  // `rules` must be resolved.
  void Update(AccessRules rules, cluster::AccessSettings lists);

  // Whether anyone at all may call from there.
  Status Screen(const rpc::Origin& origin) const;
  Result<rpc::Caller> Admit(std::optional<Service> service, const rpc::Origin& origin,
                            const rpc::Claim& claim);
  bool IsDaemon(const rpc::Origin& origin) const { return rules_.accounts.IsDaemon(origin); }

  scheduler::User Identify(const rpc::Caller& caller);
  scheduler::User DaemonUser() { return Identify({lists_.daemon_user, Standing::kDaemon}); }
  Status CheckAdministrator(const rpc::Caller& caller);
  Groups& groups() { return rules_.groups; }

  // The node's machine is trusted from now on, or with no `address` no longer.
  void NoteNode(const NodeId& node, const std::string& address);
  // One that is not active knows no nodes, so it gives `excuse` to hosts that it does not know.
  void set_excuse(Status excuse) { excuse_ = std::move(excuse); }

 private:
  Result<rpc::Caller> Believe(const rpc::Origin& origin, const std::string& name) const;
  Result<rpc::Caller> Delegate(const rpc::Origin& origin, rpc::Caller proxy,
                               const std::string& name);

  AccessRules rules_;
  cluster::AccessSettings lists_;
  std::map<NodeId, std::string> node_addresses_;
  std::multiset<std::string> trusted_;  // The same addresses.
  Status excuse_;
};

}  // namespace heddle::resourcemanager
