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
  return {uid, entry.pw_name, entry.pw_dir};
}

Account Account::Self() { return Of(geteuid()); }

std::vector<std::string> Account::GroupsOf(const std::string& name) {
  // A group's entry lists all its members, so it may be long.
  std::vector<char> strings(1 << 20);
  passwd user{};
  passwd* found_user = nullptr;
  getpwnam_r(name.c_str(), &user, strings.data(), strings.size(), &found_user);
  if (found_user == nullptr) return {};
  std::vector<gid_t> ids(NGROUPS_MAX);
  int count = NGROUPS_MAX;
  getgrouplist(name.c_str(), user.pw_gid, ids.data(), &count);
  ids.resize(std::min(count, NGROUPS_MAX));

  std::vector<std::string> names;
  for (const gid_t id : ids) {
    group entry{};
    group* found = nullptr;
    getgrgid_r(id, &entry, strings.data(), strings.size(), &found);
    names.push_back(found == nullptr ? std::to_string(id) : entry.gr_name);
  }
  return names;
}

}  // namespace heddle
