// A keeper is a small process that is the parent of one container. It adopts the container's
// orphans, so no process can leave its tree, even by setsid or a double fork. The daemon knows a
// container only by a socket to its keeper, never by a process id that could be reused.
//
// The daemon sends a signal's number, as an int, to have it delivered. To stop the container it
// shuts its end down, which is also what its death looks like. The keeper sends one int, the exit
// status, once the whole tree has gone.

#pragma once

#include <array>

#include "common/files.h"
#include "common/time.h"

namespace heddle::nodemanager {

struct KeeperTask {
  fs::path shell;
  fs::path work_folder;             // It holds the launch script.
  std::array<fs::path, 2> outputs;  // For stdout and stderr.
};

// Call it in a new process that blocks every signal.
[[noreturn]] void RunKeeper(int daemon_socket, const KeeperTask& task, Duration kill_grace);

}  // namespace heddle::nodemanager
