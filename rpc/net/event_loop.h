// The one place where Asio is used. Its headers are slow to compile, so they stay out of ours.

#pragma once

#include <initializer_list>
#include <memory>

#include <absl/functional/any_invocable.h>

#include "common/files.h"
#include "common/time.h"

namespace heddle::rpc {

using Task = absl::AnyInvocable<void()>;

// For deadlines. It starts at the wall clock's time and then runs steadily, so neither setting the
// system's clock nor suspending the machine expires anything.
Time Now();

// For times that leave the process.
inline Time WallClock() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

// Runs tasks one at a time, on the thread that calls Run(). Whatever is built on a loop belongs to
// that thread, and must be destroyed before the loop.
class EventLoop {
 public:
  // The loop of the process's main thread. It is never destroyed.
  static EventLoop& Main();

  EventLoop();
  ~EventLoop();

  // Returns after Stop(). It may then be called again.
  void Run();

  // Any thread may call these two. Tasks run in the order in which they were posted.
  void Post(Task task);
  void Stop();

  // From now on, each of `signals` calls `handler` and has no other effect.
  void OnSignals(std::initializer_list<int> signals, absl::AnyInvocable<void(int)> handler);

 private:
  friend class Timer;
  friend class WatchedFd;
  struct Impl;

  std::unique_ptr<Impl> impl_;
};

// Holds at most one task for later. Destroying it cancels the task.
class Timer {
 public:
  explicit Timer(EventLoop& loop = EventLoop::Main());
  ~Timer();

  // Replaces the task that it held.
  void After(Duration delay, Task task);
  void Cancel();

 private:
  struct Impl;

  std::shared_ptr<Impl> impl_;
};

// A non-blocking descriptor that a loop can wait on. Destroying it closes the descriptor and
// cancels the waits.
class WatchedFd {
 public:
  explicit WatchedFd(UniqueFd fd, EventLoop& loop = EventLoop::Main());
  ~WatchedFd();

  int get() const;
  // Cancels the waits, and gives the descriptor back.
  UniqueFd Release() &&;

  // Each runs `task` once.
  void WhenReadable(Task task);
  void WhenWritable(Task task);

 private:
  struct Impl;

  std::shared_ptr<Impl> impl_;
};

}  // namespace heddle::rpc
