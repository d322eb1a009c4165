#include "common/account.h"

#include <pwd.h>
#include <unistd.h>

#include <array>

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

}  // namespace heddle
