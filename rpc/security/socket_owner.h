#pragma once

#include <sys/types.h>

#include "common/status.h"

namespace heddle::rpc {

// Asks the kernel which account holds the other end of a TCP connection. Fails if no process on
// this machine holds it.
Result<uid_t> PeerOwner(int socket_fd);

}  // namespace heddle::rpc
