#pragma once

#include "nodemanager/container_manager.h"
#include "rpc/net/worker_pool.h"

namespace heddle::nodemanager {

// Stops containers whose logs pass the site's limit, if it has one.
class LogSizeWatch {
 public:
  LogSizeWatch(const Settings& settings, ContainerManager& containers);

 private:
  void Measure();

  const Settings& settings_;
  ContainerManager& containers_;
  rpc::Timer timer_;
  rpc::WorkerPool worker_;
};

}  // namespace heddle::nodemanager
