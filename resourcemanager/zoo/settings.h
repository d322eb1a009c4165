#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/settings_reader.h"
#include "common/time.h"

namespace heddle::resourcemanager {

// common/keys.h says what each means.
struct ZooSettings {
  struct Grant {
    std::string scheme;
    std::string id;
    int32_t rights = 0;  // As ZooKeeper's bits.
  };
  struct Credential {
    std::string scheme;
    std::string secret;
  };

  static ZooSettings Read(SettingsReader& reader);

  std::string ToString() const { return fmt::format("ZooKeeper ({}{})", servers, root); }

  std::string servers;
  std::string root;
  Duration timeout{};
  std::vector<Grant> acl;
  std::vector<Credential> credentials;
  size_t max_write_bytes = 0;
};

}  // namespace heddle::resourcemanager
