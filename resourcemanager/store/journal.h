#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "rpc/net/worker_pool.h"
#include "rpc/store/store.h"

namespace heddle::resourcemanager {

// Writes to a store on a thread of its own. All that gathers during one write goes in the next, so
// a busy cluster pays for few syncs. It belongs to the main loop.
class Journal {
 public:
  using Done = absl::AnyInvocable<void(const Status&)>;

  // With no `store` nothing is written. `on_health` hears when writes begin to fail, and when they
  // succeed again.
  Journal(std::unique_ptr<rpc::Store> store, std::function<void(const Status&)> on_health)
      : store_(std::move(store)), on_health_(std::move(on_health)) {}

  // Runs `done` once `writes` and all earlier ones are durable, in the order of the calls.
  //
  // While the store fails, nothing waits for it: `done` runs at once, with the fault if it has
  // writes. Those are kept, and tried again each second.
  void Commit(rpc::Writes writes, Done done);

  // Runs `task` after the next write that succeeds.
  void AfterFault(rpc::Task task) { after_fault_.push_back(std::move(task)); }

 private:
  struct Waiter {
    int64_t group = 0;  // The last that it waits for.
    bool has_writes = false;
    Done done;
  };

  void StartWrite();
  void OnWritten(rpc::Writes writes, const Status& status);

  std::unique_ptr<rpc::Store> store_;  // Used only on `thread_`.
  std::function<void(const Status&)> on_health_;
  rpc::Writes gathered_;
  int64_t groups_started_ = 0;
  bool is_busy_ = false;  // It writes, or waits to try again.
  Status fault_;
  std::deque<Waiter> waiters_;
  std::vector<rpc::Task> after_fault_;
  rpc::Timer retry_;
  rpc::WorkerPool thread_{1};
};

}  // namespace heddle::resourcemanager
