#pragma once

#include <string>
#include <vector>

#include "common/account.h"
#include "common/files.h"
#include "common/settings_reader.h"
#include "rpc/security/caller.h"

namespace heddle::rpc {

// The short form of `claimed`, if it can be a user's name.
Result<std::string> ReadUserName(const std::string& claimed);

// Why an account's work cannot run as the daemon's user, and what to do about it.
Status GuestRefusal(const std::string& account, const std::string& daemon_user);

// Which accounts of this machine may use a daemon, and under which names.
class AccessPolicy {
 public:
  // Also refuses settings that promise a protection that Heddle does not give.
  static AccessPolicy Read(SettingsReader& reader);

  // Only root and the daemon's own user may claim another name than their own.
  Result<Caller> Admit(uid_t owner, const std::string& claimed) const;
  // Whether the other end may be a daemon of this cluster.
  bool IsDaemon(const Origin& origin) const {
    return origin.has_credential || origin.owner == 0 || origin.owner == self_.uid;
  }

  // Empty if the site has none.
  const fs::path& credential_file() const { return credential_file_; }

 private:
  Account self_ = Account::Self();
  std::vector<std::string> allowed_users_;
  fs::path credential_file_;
};

}  // namespace heddle::rpc
