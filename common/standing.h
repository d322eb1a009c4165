#pragma once

namespace heddle {

// What is known of a caller, whatever name it goes by. The numbers are stored, and sent to nodes.
enum class Standing {
  kClaimed,  // A trusted host or a proxy gives the name. Nothing proves it.
  kGuest,    // The kernel has proved the name. It has only the rights of that account.
  kAllowed,  // The same, and the site lets its work run as the daemons' user.
  kDaemon,   // The daemon's own user, under any name.
  kRoot,     // Root, under any name.
};

}  // namespace heddle
