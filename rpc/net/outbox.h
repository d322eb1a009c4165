#pragma once

#include <thread>
#include <vector>

#include <glog/logging.h>

#include "rpc/net/event_loop.h"

namespace heddle::rpc {

// Hands tasks from one loop to another, in order. They go together once the sender has done what it
// had ready, so a busy sender wakes the other thread once for many. It belongs to the sender, and
// must last as long as that loop runs.
class Outbox {
 public:
  Outbox(EventLoop& from, EventLoop& to) : from_(from), to_(to) {}

  void Post(Task task) {
    if (sender_ == std::thread::id()) sender_ = std::this_thread::get_id();
    CHECK(sender_ == std::this_thread::get_id()) << "An outbox has two senders";
    if (tasks_.empty()) from_.Post([this] { Flush(); });
    tasks_.push_back(std::move(task));
    if (tasks_.size() == kMaxTasks) Flush();
  }

 private:
  static constexpr size_t kMaxTasks = 64;

  void Flush() {
    if (tasks_.empty()) return;
    to_.Post([tasks = std::exchange(tasks_, {})]() mutable {
      for (Task& task : tasks) std::exchange(task, nullptr)();
    });
  }

  EventLoop& from_;
  EventLoop& to_;
  std::thread::id sender_;
  std::vector<Task> tasks_;
};

}  // namespace heddle::rpc
