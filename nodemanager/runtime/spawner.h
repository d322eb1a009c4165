#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>

#include "common/files.h"
#include "common/status.h"
#include "nodemanager/runtime/keeper.h"
#include "rpc/net/event_loop.h"

namespace heddle::nodemanager {

// A container's processes. Destroying this stops them, and cancels `on_exit`.
class ProcessTree {
 public:
  // Gets the status once every process has gone, or nothing if the keeper failed or was killed.
  using OnExit = absl::AnyInvocable<void(std::optional<int>)>;

  ProcessTree(UniqueFd keeper, OnExit on_exit);

  // To the process group of the command.
  void Signal(int signal);

  // SIGTERM to every process, then SIGKILL.
  void Stop();

 private:
  rpc::WatchedFd keeper_;
};

// Starts containers through a helper process that was forked while the daemon was still small and
// had one thread. A fork from there is cheap and safe, and carries no key or open file along.
class Spawner {
 public:
  // Call it before there are threads.
  static Result<std::unique_ptr<Spawner>> Fork(Duration kill_grace);

  // Waits for every container to end.
  ~Spawner();

  // `on_death` runs if the helper is killed, after which nothing can be started.
  void Watch(rpc::Task on_death);

  Result<std::unique_ptr<ProcessTree>> Spawn(const KeeperTask& task,
                                             ProcessTree::OnExit on_exit) const;

 private:
  Spawner(pid_t helper, UniqueFd requests, UniqueFd lifeline)
      : helper_(helper), requests_(std::move(requests)), lifeline_(std::move(lifeline)) {}

  pid_t helper_;
  UniqueFd requests_;
  rpc::WatchedFd lifeline_;  // Nothing is sent on it: it is read to see it close.
};

}  // namespace heddle::nodemanager
