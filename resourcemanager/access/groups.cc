#include "resourcemanager/access/groups.h"

#include "common/account.h"
#include "common/keys.h"
#include "common/text.h"
#include "rpc/net/event_loop.h"

namespace heddle::resourcemanager {
namespace {

constexpr size_t kMaxKnown = 100'000;

}  // namespace

Groups Groups::Read(SettingsReader& reader) {
  Groups groups;
  groups.lifespan_ = reader.Get(keys::kGroupsLifespan);
  for (const std::string& entry : Split(reader.Get(keys::kStaticGroups), ';')) {
    const std::vector<std::string> sides = Split(entry, '=');
    if (sides.empty() || sides.size() > 2 || entry.starts_with('=')) {
      reader.Reject(keys::kStaticGroups.name,
                    fmt::format("'{}' is not like alice=etl,staff", entry));
    } else {
      groups.listed_[sides[0]] = sides.size() == 2 ? Split(sides[1], ',') : Names();
    }
  }
  return groups;
}

const std::vector<std::string>& Groups::Of(const std::string& user) {
  if (const auto listed = listed_.find(user); listed != listed_.end()) return listed->second;
  if (const Time now = rpc::Now(); now >= forget_at_ || known_.size() >= kMaxKnown) {
    Forget();
    forget_at_ = now + lifespan_;
  }
  const auto [entry, is_new] = known_.try_emplace(user);
  if (is_new) entry->second = Account::GroupsOf(user);
  return entry->second;
}

}  // namespace heddle::resourcemanager
