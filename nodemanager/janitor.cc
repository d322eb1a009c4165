#include "nodemanager/janitor.h"

#include <glog/logging.h>

namespace heddle::nodemanager {

void Janitor::Remove(const fs::path& path, std::optional<Duration> delay) {
  if (!delay || has_retired_) return;
  scheduled_.emplace(rpc::Now() + *delay, path);
  RemoveDue();
}

Lease Janitor::LeaseOf(fs::path path, std::optional<Duration> delay) {
  return {new fs::path(std::move(path)), [this, delay](const fs::path* leased) {
            Remove(*leased, delay);
            delete leased;
          }};
}

void Janitor::RemoveDue() {
  while (!scheduled_.empty() && scheduled_.begin()->first <= rpc::Now()) {
    worker_.Post([path = std::move(scheduled_.extract(scheduled_.begin()).mapped())] {
      const Status status = RemoveTree(path);
      LOG_IF(WARNING, !status.ok()) << status.message();
    });
  }
  if (scheduled_.empty()) return;
  timer_.After(scheduled_.begin()->first - rpc::Now(), [this] { RemoveDue(); });
}

}  // namespace heddle::nodemanager
