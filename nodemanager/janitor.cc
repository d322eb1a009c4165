#include "nodemanager/janitor.h"

#include <glog/logging.h>

#include "nodemanager/users/rights.h"

namespace heddle::nodemanager {

void Janitor::Remove(const fs::path& path, std::optional<Duration> delay, const fs::path& top) {
  if (!delay || has_retired_) return;
  scheduled_.emplace(rpc::Now() + *delay, std::pair(top.empty() ? path : top, path));
  RemoveDue();
}

Lease Janitor::LeaseOf(fs::path path, std::optional<Duration> delay, fs::path top) {
  return {new fs::path(std::move(path)),
          [this, delay, top = std::move(top)](const fs::path* leased) {
            Remove(*leased, delay, top);
            delete leased;
          }};
}

void Janitor::RemoveDue() {
  while (!scheduled_.empty() && scheduled_.begin()->first <= rpc::Now()) {
    worker_.Post([paths = std::move(scheduled_.extract(scheduled_.begin()).mapped())] {
      const Status status = RemoveAsOwner(paths.first, paths.second);
      LOG_IF(WARNING, !status.ok()) << status.message();
    });
  }
  if (scheduled_.empty()) return;
  timer_.After(scheduled_.begin()->first - rpc::Now(), [this] { RemoveDue(); });
}

}  // namespace heddle::nodemanager
