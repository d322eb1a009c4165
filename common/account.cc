#include "common/account.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

namespace heddle {

Account Account::Of(uid_t uid) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16384> strings;
  getpwuid_r(uid, &entry, strings.data(), strings.size(), &found);
  if (found == nullptr) return {uid, std::to_string(uid), "/"};
  return {uid, entry.pw_name, entry.pw_dir, entry.pw_gid};
}

Account Account::Self() { return Of(geteuid()); }

std::optional<Account> Account::Named(const std::string& name) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16384> strings;
  getpwnam_r(name.c_str(), &entry, strings.data(), strings.size(), &found);
  if (found == nullptr) return std::nullopt;
  return Account{entry.pw_uid, entry.pw_name, entry.pw_dir, entry.pw_gid};
}

std::vector<gid_t> Account::GroupIds() const {
  std::vector<gid_t> ids(NGROUPS_MAX);
  int count = NGROUPS_MAX;
  getgrouplist(name.c_str(), gid, ids.data(), &count);
  return {ids.begin(), ids.begin() + std::min(count, NGROUPS_MAX)};
}

std::vector<std::string> Account::GroupsOf(const std::string& name) {
  const std::optional<Account> account = Named(name);
  if (!account) return {};
  std::vector<char> strings(1 << 20);  // A group's entry lists all its members.
  std::vector<std::string> names;
  for (const gid_t id : account->GroupIds()) {
    group entry{};
    group* found = nullptr;
    getgrgid_r(id, &entry, strings.data(), strings.size(), &found);
    names.push_back(found == nullptr ? std::to_string(id) : entry.gr_name);
  }
  return names;
}

}  // namespace heddle
