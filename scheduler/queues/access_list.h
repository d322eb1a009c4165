#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/standing.h"

namespace heddle::scheduler {

struct User {
  std::string name;
  std::vector<std::string> groups;  // The primary one first.
  Standing standing = Standing::kClaimed;
};

// Hadoop's form: users, a space, then groups, each with commas between. "*" is everyone.
class AccessList {
 public:
  AccessList() = default;  // Nobody.
  explicit AccessList(std::string_view text);

  // If spaces in `text` make it mean what its writer may not expect, how it is read.
  static std::optional<std::string> Doubt(std::string_view text);

  bool Allows(const User& user) const;
  // For a list of administrators. "*" is their default, so it does not take in guests.
  bool Empowers(const User& user) const {
    return everyone_ ? user.standing != Standing::kGuest : Allows(user);
  }
  bool allows_everyone() const { return everyone_; }
  bool names_anyone() const { return !everyone_ && !(users_.empty() && groups_.empty()); }

 private:
  bool everyone_ = false;
  std::set<std::string> users_;
  std::set<std::string> groups_;
};

}  // namespace heddle::scheduler
