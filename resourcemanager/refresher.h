#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "common/config.h"
#include "resourcemanager/core.h"
#include "resourcemanager/nodes/node_files.h"
#include "rpc/net/worker_pool.h"

namespace heddle::resourcemanager {

// Reads the settings again, as start-up does, and puts the queues in force: all of them or none. It
// also does so by itself when a file that the scheduler watches has changed.
class Refresher {
 public:
  using Warnings = std::vector<std::string>;
  using Done = absl::AnyInvocable<void(const Result<Warnings>&)>;

  // `config` is what the daemon started with, and must outlive it.
  Refresher(Core& core, const Config& config);

  void Refresh(cluster::User user, Done done);
  // The outcome goes only to the log.
  void RefreshUnasked();
  // Reads only the files about nodes, and has `apply` put some of that in force.
  void RefreshNodes(const rpc::Caller& caller,
                    std::function<Status(cluster::Upkeep&, NodeFiles)> apply, rpc::Reply reply);

 private:
  // The inode, the size and the time of the last change. All zero if there is no file.
  using Version = std::tuple<uint64_t, int64_t, int64_t, int64_t>;

  void Load(cluster::User user, Done done);
  void Watch();
  Version WatchedVersion() const;

  Core& core_;
  const Config& config_;
  fs::path watched_;
  Version loaded_;
  Version seen_;
  rpc::Timer timer_;
  rpc::WorkerPool reader_{1};
};

}  // namespace heddle::resourcemanager
