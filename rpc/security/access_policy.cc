#include "rpc/security/access_policy.h"

#include <algorithm>

#include "common/keys.h"
#include "common/text.h"
#include "rpc/security/socket_owner.h"

namespace heddle::rpc {
namespace {

constexpr size_t kMaxUserBytes = 255;

}  // namespace

Result<std::string> Peer::ActAs(const std::string& claimed) const {
  // "alice/host@REALM" is alice.
  const std::string user =
      claimed.empty() ? account : claimed.substr(0, claimed.find_first_of("/@"));
  if (!may_claim_any_name && user != account.substr(0, account.find('@'))) {
    return Error(Code::kDenied, "The account '{}' may act only under its own name, not as '{}'",
                 account, Truncate(user, kMaxUserBytes));
  }
  const auto unfit = [](unsigned char byte) { return byte < ' ' || byte == ',' || byte == ':'; };
  if (user.empty() || user == "." || user == ".." || user.size() > kMaxUserBytes ||
      std::ranges::any_of(user, unfit)) {
    return Error(Code::kDenied, "'{}' cannot be a user's name", Truncate(claimed, kMaxUserBytes));
  }
  return user;
}

AccessPolicy AccessPolicy::Read(SettingsReader& reader) {
  if (ToLower(reader.Get(keys::kAuthentication)) != "simple") {
    reader.Reject(keys::kAuthentication.name, "only 'simple' is served");
  }
  const std::vector<std::string> protections = reader.Get(keys::kRpcProtection);
  if (std::ranges::count(protections, "authentication", ToLower) == 0) {
    reader.Reject(keys::kRpcProtection.name, "only 'authentication' is served");
  }
  AccessPolicy policy;
  policy.allowed_users_ = reader.Get(keys::kAllowedUsers);
  return policy;
}

Result<Peer> AccessPolicy::Admit(int socket_fd) const {
  const Result<uid_t> uid = PeerOwner(socket_fd);
  if (!uid.ok()) return Status(Code::kDenied, uid.status().message());
  if (*uid == self_.uid) return Peer{self_.name, true};
  const std::string account = Account::Of(*uid).name;
  if (*uid == 0 || std::ranges::count(allowed_users_, account) > 0) return Peer{account, *uid == 0};
  return Error(
      Code::kDenied,
      "The account '{0}' may not use this cluster, whose containers run as '{1}'. To allow "
      "it, add {0} to {2} in yarn-site.xml and restart the daemons",
      account, self_.name, keys::kAllowedUsers.name);
}

}  // namespace heddle::rpc
