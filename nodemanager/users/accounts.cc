#include "nodemanager/users/accounts.h"

#include "common/keys.h"
#include "rpc/security/access_policy.h"

namespace heddle::nodemanager {
namespace {

constexpr size_t kMaxGroups = 1024;  // They travel in one message to the spawner.

Result<Rights> RightsOf(const Account& account) {
  Rights rights{account.uid, account.gid, account.GroupIds()};
  rights.groups.resize(std::min(rights.groups.size(), kMaxGroups));
  if (ActAs::IsPossible(rights)) return rights;
  return Error(Code::kFailed, "The kernel does not let this NodeManager act as '{}'", account.name);
}

}  // namespace

AccountRules AccountRules::Read(SettingsReader& reader) {
  AccountRules rules{.shared = reader.Get(keys::kSharedAccount),
                     .min_uid = static_cast<uid_t>(reader.Get(keys::kMinUserId))};
  const std::optional<bool> uses_shared = reader.GetIfSet(keys::kUsesSharedAccount);
  if (uses_shared == false) rules.shared.clear();
  if (uses_shared == true && rules.shared.empty()) rules.shared = "nobody";
  const std::optional<Account> account = Account::Named(rules.shared);
  if (account && account->uid == 0) {
    reader.Reject(keys::kSharedAccount.name, "others' work never runs as root");
  }
  return rules;
}

Result<Rights> AccountRules::Choose(const std::string& user, Standing standing) const {
  if (self.uid != 0) {
    if (standing != Standing::kGuest || user == self.name) return Rights();
    return rpc::GuestRefusal(user, self.name);
  }
  const std::string& name = shared.empty() ? user : shared;
  const std::optional<Account> account = Account::Named(name);
  if (!account && (standing != Standing::kRoot || !shared.empty())) {
    return Error(Code::kDenied, "This node has no account '{}'. Make one, or name another in {}",
                 name, keys::kSharedAccount.name);
  }
  if (!account || account->uid == 0) {
    if (standing == Standing::kRoot && shared.empty()) return Rights();
    return Status(Code::kDenied,
                  "Work runs as root only if root submits it on the ResourceManager's machine");
  }
  if (shared.empty() && standing == Standing::kClaimed && account->uid < min_uid) {
    return Error(Code::kDenied, "'{}' is a system account, and nothing proves the name. See {}",
                 name, keys::kMinUserId.name);
  }
  return RightsOf(*account);
}

}  // namespace heddle::nodemanager
