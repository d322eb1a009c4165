#pragma once

#include <map>
#include <memory>
#include <optional>

#include "common/files.h"
#include "rpc/net/event_loop.h"
#include "rpc/net/worker_pool.h"

namespace heddle::nodemanager {

// A folder that is removed when the last copy of this is dropped, which must be on the main loop.
using Lease = std::shared_ptr<const fs::path>;

// Removes folders in the background. Destroying it finishes the removals that are due.
class Janitor {
 public:
  // With no `delay`, it does nothing. `top` is the user's folder that holds `path`, unless `path`
  // is such a one itself.
  void Remove(const fs::path& path, std::optional<Duration> delay = Duration::zero(),
              const fs::path& top = {});
  // The janitor must outlive the lease.
  Lease LeaseOf(fs::path path, std::optional<Duration> delay = Duration::zero(), fs::path top = {});

  // From now on it removes nothing, as the next daemon will want what is leased.
  void Retire() { has_retired_ = true; }

 private:
  void RemoveDue();

  bool has_retired_ = false;
  std::multimap<Time, std::pair<fs::path, fs::path>> scheduled_;  // Each top and path.
  rpc::Timer timer_;
  rpc::WorkerPool worker_{1};
};

}  // namespace heddle::nodemanager
