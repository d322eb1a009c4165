// A keeper is a small process that is the parent of one container. It adopts the container's
// orphans, so no process can leave its tree, even by setsid or a double fork. The daemon knows a
// container only by a socket to its keeper, never by a process id that could be reused. The keeper
// listens for as long as it lives, so a later daemon can take over.
//
// The daemon sends KeeperOrders. Once the whole tree has gone, the keeper writes the exit status,
// as an int, and exits. If it has killed the container itself, the status is negative and the
// reason follows. Keepers outlive upgrades of the daemon, so none of this may change.

#pragma once

#include <array>

#include "common/files.h"
#include "common/time.h"
#include "nodemanager/runtime/cgroups.h"
#include "nodemanager/runtime/memory_watch.h"
#include "nodemanager/users/rights.h"

namespace heddle::nodemanager {

struct ContainerSize {
  int64_t memory_mb = 0;
  int64_t vcores = 0;
};

struct KeeperOrder {
  static constexpr int64_t kStop = 0;
  static constexpr int64_t kResize = -1;

  int64_t what = kStop;  // Or the number of a signal to deliver.
  ContainerSize size;
};

struct KeeperTask {
  fs::path shell;
  fs::path work_folder;             // It holds the launch script.
  std::array<fs::path, 2> outputs;  // For stdout and stderr.
  fs::path status_file;             // It has room for the status already, in case the disk fills.
  ContainerSize size;
  Rights rights;
};

struct KeeperLimits {
  Duration kill_grace{};
  Duration patience{};  // With no daemon for this long, it stops the container and gives no status.
  Duration check_interval{};
  MemoryRules memory;
  Cgroup cgroups;  // The daemon's own.
  int64_t max_processes = 0;
  std::optional<double> cores_per_vcore;  // If set, it gets no more.
};

// Call it in a new process that blocks every signal.
[[noreturn]] void RunKeeper(int listener, const KeeperTask& task, const KeeperLimits& limits);

}  // namespace heddle::nodemanager
