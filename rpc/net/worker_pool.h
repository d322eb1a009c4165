#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "rpc/net/event_loop.h"

namespace heddle::rpc {

// Threads for work that blocks. Destroying the pool finishes what has been posted.
class WorkerPool {
 public:
  explicit WorkerPool(int threads);
  ~WorkerPool();

  // Any thread may call it.
  void Post(Task task);

 private:
  void Work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any posted_;
  std::deque<Task> tasks_;  // Guarded by mutex_.
  std::vector<std::jthread> threads_;
};

}  // namespace heddle::rpc
