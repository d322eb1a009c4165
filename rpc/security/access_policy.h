#pragma once

#include <string>
#include <vector>

#include "common/account.h"
#include "common/settings_reader.h"
#include "common/status.h"

namespace heddle::rpc {

// An account that has been let in.
struct Peer {
  // The user to act as, given the name that the client claims. It is safe as a folder's name.
  Result<std::string> ActAs(const std::string& claimed) const;

  std::string account;
  bool may_claim_any_name = false;
};

// Who may use the cluster. Containers run as the daemon's user, so that is the right being granted:
// to that user, to root, and to the accounts that the operator names.
class AccessPolicy {
 public:
  // Also refuses settings that promise a protection that Heddle does not give.
  static AccessPolicy Read(SettingsReader& reader);

  // Goes by the owner of the socket at the other end, whatever is sent over it.
  Result<Peer> Admit(int socket_fd) const;

 private:
  Account self_ = Account::Self();
  std::vector<std::string> allowed_users_;
};

}  // namespace heddle::rpc
