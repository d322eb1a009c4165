// A keeper is a small process that is the parent of one container. It adopts the container's
// orphans, so no process can leave its tree, even by setsid or a double fork. The daemon knows a
// container only by a socket to its keeper, never by a process id that could be reused. The keeper
// listens for as long as it lives, so a later daemon can take over.
//
// The daemon sends an int: a signal's number to have it delivered, or kStopOrder. Once the whole
// tree has gone, the keeper writes the exit status, as an int, and exits. Keepers outlive upgrades
// of the daemon, so none of this may change.

#pragma once

#include <array>

#include "common/files.h"
#include "common/time.h"

namespace heddle::nodemanager {

inline constexpr int kStopOrder = 0;

struct KeeperTask {
  fs::path shell;
  fs::path work_folder;             // It holds the launch script.
  std::array<fs::path, 2> outputs;  // For stdout and stderr.
  fs::path status_file;             // It has room for the status already, in case the disk fills.
};

struct KeeperLimits {
  Duration kill_grace{};
  Duration patience{};  // With no daemon for this long, it stops the container and gives no status.
};

// Call it in a new process that blocks every signal.
[[noreturn]] void RunKeeper(int listener, const KeeperTask& task, const KeeperLimits& limits);

}  // namespace heddle::nodemanager
