#include "rpc/security/access_policy.h"

#include <algorithm>

#include "common/keys.h"
#include "common/text.h"
#include "rpc/security/cluster_credential.h"

namespace heddle::rpc {
namespace {

constexpr size_t kMaxUserBytes = 255;

}  // namespace

Result<std::string> ReadUserName(const std::string& claimed) {
  // "alice/host@REALM" is alice.
  const std::string user = claimed.substr(0, claimed.find_first_of("/@"));
  const auto unfit = [](unsigned char byte) { return byte < ' ' || byte == ',' || byte == ':'; };
  if (user.empty() || user == "." || user == ".." || user.size() > kMaxUserBytes ||
      std::ranges::any_of(user, unfit)) {
    return Error(Code::kDenied, "'{}' cannot be a user's name", Truncate(claimed, kMaxUserBytes));
  }
  return user;
}

AccessPolicy AccessPolicy::Read(SettingsReader& reader) {
  if (ToLower(reader.Get(keys::kAuthentication)) != "simple") {
    reader.Reject(keys::kAuthentication.name, "only 'simple' is served: Heddle has no Kerberos");
  }
  const std::vector<std::string> protections = reader.Get(keys::kRpcProtection);
  if (std::ranges::count(protections, "authentication", ToLower) == 0) {
    reader.Reject(keys::kRpcProtection.name,
                  "only 'authentication' is served: Heddle has no RPC integrity or privacy");
  }
  AccessPolicy policy;
  policy.allowed_users_ = reader.Get(keys::kAllowedUsers);
  policy.credential_file_ = FindCredential(reader);
  return policy;
}

Result<Caller> AccessPolicy::Admit(uid_t owner, const std::string& claimed) const {
  const std::string account = owner == self_.uid ? self_.name : Account::Of(owner).name;
  Caller caller{.standing = Standing::kGuest};
  if (owner == 0 || owner == self_.uid) {
    caller.standing = owner == 0 ? Standing::kRoot : Standing::kDaemon;
  } else if (std::ranges::count(allowed_users_, account) + std::ranges::count(allowed_users_, "*") >
             0) {
    caller.standing = Standing::kAllowed;
  } else if (self_.uid != 0 && credential_file_.empty()) {
    return GuestRefusal(account,
                        self_.name);  // No node is expected to be root, and so able to switch.
  }
  ASSIGN_OR_RETURN(caller.user, ReadUserName(claimed.empty() ? account : claimed));
  if (caller.standing < Standing::kDaemon && caller.user != account.substr(0, account.find('@'))) {
    return Error(Code::kDenied, "The account '{}' may act only under its own name, not as '{}'",
                 account, caller.user);
  }
  return caller;
}

Status GuestRefusal(const std::string& account, const std::string& daemon_user) {
  return Error(
      Code::kDenied,
      "The account '{0}' may not use this cluster, whose containers run as '{1}'. To allow "
      "it, add {0} to {2} in yarn-site.xml and restart the daemons",
      account, daemon_user, keys::kAllowedUsers.name);
}

}  // namespace heddle::rpc
