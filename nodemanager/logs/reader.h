#pragma once

#include <list>
#include <map>

#include "nodemanager/container_manager.h"
#include "proto/heddle/node.pb.h"

namespace heddle::nodemanager {

// Answers questions about containers' log files. A reader that follows a container is woken by the
// kernel when there is more.
class LogReader {
 public:
  using Done = absl::AnyInvocable<void(node::LogsReply)>;

  // `inotify` is a descriptor from inotify_init1().
  LogReader(const Settings& settings, const ContainerManager& containers, UniqueFd inotify);

  void Answer(const node::LogsQuery& query, Done done);

  // Gives the container's followers what there is, even if that is nothing.
  void Wake(const ContainerId& id);

 private:
  struct Followers {
    int watch = -1;
    rpc::Timer timer;
    std::list<std::pair<v1::ReadLogsRequest, Done>> waiting;
  };

  Result<v1::ListLogsResponse> List(const v1::ListLogsRequest& request) const;
  v1::ReadLogsResponse Read(const ContainerId& id, const v1::ReadLogsRequest& request) const;
  void Follow(const ContainerId& id, const v1::ReadLogsRequest& request, Done done);
  void AwaitChanges();

  const Settings& settings_;
  const ContainerManager& containers_;
  rpc::WatchedFd inotify_;
  std::map<ContainerId, Followers> followers_;
  std::map<int, ContainerId> watches_;
};

}  // namespace heddle::nodemanager
