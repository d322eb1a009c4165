// Who is calling: what the connection shows, what is claimed over it, and what is then believed.

#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include "common/standing.h"
#include "common/status.h"

namespace heddle::rpc {

// Where a connection comes from.
struct Origin {
  // Asks the kernel.
  static Origin Of(int socket_fd);

  std::string address;         // In numbers. Empty if nothing about it can be relied on.
  std::optional<uid_t> owner;  // Of the socket at the other end, if that is on this machine.
  bool has_credential = false;
};

struct Claim {
  std::string user;   // Empty: the owner of the socket.
  std::string proxy;  // If set, it is this one who calls, for `user`.
};

struct Caller {
  std::string user;  // It is safe as a folder's name.
  Standing standing = Standing::kClaimed;
  std::string address;
  std::string proxy;
};

// Lets a caller in, or says why not.
using Admit = std::function<Result<Caller>(const Origin&, const Claim&)>;

}  // namespace heddle::rpc
