#pragma once

#include <sys/types.h>

#include <memory>

#include "common/files.h"
#include "common/status.h"
#include "nodemanager/runtime/keeper.h"
#include "rpc/net/event_loop.h"

namespace heddle::nodemanager {

// Starts keepers through a helper process that was forked while the daemon was still small and had
// one thread. A fork from there is cheap and safe, and carries no key or open file along. The
// helper lasts until both the daemon and its keepers have gone.
class Spawner {
 public:
  // Call it before there are threads.
  static Result<std::unique_ptr<Spawner>> Fork(const KeeperLimits& limits);

  // `on_death` runs if the helper is killed, after which nothing can be started.
  void Watch(rpc::Task on_death);

  // The keeper gets `listener` for its own.
  Status Spawn(const KeeperTask& task, const UniqueFd& listener) const;

  // Starts no more, and waits for the helper.
  void Join();

 private:
  Spawner(pid_t helper, UniqueFd requests, UniqueFd lifeline)
      : helper_(helper), requests_(std::move(requests)), lifeline_(std::move(lifeline)) {}

  pid_t helper_;
  UniqueFd requests_;
  rpc::WatchedFd lifeline_;  // Nothing is sent on it: it is read to see it close.
};

}  // namespace heddle::nodemanager
