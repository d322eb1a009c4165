#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace heddle {

// An account of this machine.
struct Account {
  // One that the system has no entry for is named by its number.
  static Account Of(uid_t uid);
  // The one that this process runs as.
  static Account Self();
  static std::optional<Account> Named(const std::string& name);
  // The primary one first. A name that has no account has none.
  static std::vector<std::string> GroupsOf(const std::string& name);

  std::vector<gid_t> GroupIds() const;

  uid_t uid = 0;
  std::string name;
  std::string home;
  gid_t gid = 0;
};

}  // namespace heddle
