// The daemon's side of keeper.h.

#pragma once

#include <memory>
#include <optional>

#include "common/ids.h"
#include "nodemanager/runtime/spawner.h"
#include "rpc/net/event_loop.h"

namespace heddle::nodemanager {

// A container's processes. Destroying this cancels `on_exit`, and leaves them to their keeper.
class ProcessTree {
 public:
  // Gets the end once every process has gone, or nothing if the keeper was killed or gave up.
  using OnExit = absl::AnyInvocable<void(std::optional<ContainerExit>)>;

  ProcessTree(UniqueFd keeper, fs::path status_file, OnExit on_exit);

  // To the process group of the command.
  void Signal(int signal) { Send({signal}); }

  // SIGTERM to every process, then SIGKILL.
  void Stop() { Send({KeeperOrder::kStop}); }

  void Resize(const ContainerSize& size) { Send({KeeperOrder::kResize, size}); }

 private:
  void Send(const KeeperOrder& order);

  rpc::WatchedFd keeper_;
};

// A folder with the socket and the status file of each keeper, named for its container.
class Keepers {
 public:
  static Result<Keepers> Open(const fs::path& folder);

  // `task` needs no status file.
  Result<std::unique_ptr<ProcessTree>> Start(const Spawner& spawner, const ContainerId& id,
                                             KeeperTask task, ProcessTree::OnExit on_exit) const;

  // The containers for which Start() has been called, by any daemon, and Remove() has not.
  std::vector<ContainerId> List() const;
  bool Has(const ContainerId& id) const;

  // For one of those. It may have ended since.
  Result<std::unique_ptr<ProcessTree>> Adopt(const ContainerId& id,
                                             ProcessTree::OnExit on_exit) const;

  // Stops the container, if it runs. Nobody will hear of its end.
  void Abandon(const ContainerId& id) const;

  // Its end has been dealt with.
  void Remove(const ContainerId& id) const;

 private:
  Keepers(fs::path folder, UniqueFd opened)
      : folder_(std::move(folder)), opened_(std::move(opened)) {}

  fs::path StatusFile(const ContainerId& id) const { return folder_ / id.ToString(); }
  fs::path SocketFile(const ContainerId& id) const;
  Result<UniqueFd> Dial(const ContainerId& id) const;

  fs::path folder_;
  UniqueFd opened_;
};

}  // namespace heddle::nodemanager
