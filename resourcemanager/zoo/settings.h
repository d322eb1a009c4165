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

  // Takes up the account's own password, if the site has left the matter to Heddle. The first to
  // need one makes it.
  Result<ZooSettings> WithOwnPassword() const;

  std::string ToString() const { return fmt::format("ZooKeeper ({}{})", servers, root); }

  std::string servers;
  std::string root;
  Duration timeout{};
  std::vector<Grant> acl;
  std::vector<Grant> acl_above_root;  // Hadoop may want those nodes too.
  fs::path own_password;              // Empty if the site has an ACL or credentials.
  std::vector<Credential> credentials;
  size_t max_write_bytes = 0;
};

// A file for hadoop.zk.auth that only this account can read, unless it exists.
Status MakePasswordFile(const fs::path& path);

}  // namespace heddle::resourcemanager
