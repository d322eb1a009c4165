#pragma once

#include <map>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "common/settings_reader.h"
#include "common/time.h"

namespace heddle::resourcemanager {

// Users' groups, by the site's own list or else by the system's. It belongs to one thread.
class Groups {
 public:
  static Groups Read(SettingsReader& reader);

  // The primary one first. A user with no account has none.
  const std::vector<std::string>& Of(const std::string& user);

  void Forget() { known_.clear(); }

 private:
  using Names = std::vector<std::string>;

  std::map<std::string, Names> listed_;
  Duration lifespan_{};
  absl::flat_hash_map<std::string, Names> known_;
  Time forget_at_;
};

}  // namespace heddle::resourcemanager
